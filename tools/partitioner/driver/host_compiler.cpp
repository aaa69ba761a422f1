#include "host_compiler.hpp"

#include "files.hpp"
#include "response_file.hpp"

#include <cstdlib>
#include <unistd.h>

namespace aira::driver {
namespace {

constexpr const char* kNestingVariable = "AIRA_CC_NESTING"; // one character for each aira-cc above this one
constexpr size_t kDeepestNesting = 2;

std::string environment(const char* name, const char* fallback) {
    const char* value = std::getenv(name);
    return value && *value ? value : fallback;
}

Path resolved(const Path& path) {
    std::error_code error;
    return std::filesystem::canonical(path, error);
}

bool isAiraCompiler(const Path& path) {
    const Path name = resolved(path).filename();
    return name == "aira-cc" || name == "aira-c++" || isSameFile(path, "/proc/self/exe");
}

std::vector<Path> placesToLook(const std::string& name) {
    if (name.find('/') != std::string::npos)
        return {name};
    std::vector<Path> places;
    const std::string folders = environment("PATH", "/usr/local/bin:/usr/bin:/bin") + ":";
    for (size_t begin = 0, end = 0; begin < folders.size(); begin = end + 1) {
        end = folders.find(':', begin);
        places.push_back(Path(end == begin ? "." : folders.substr(begin, end - begin)) / name);
    }
    return places;
}

tl::expected<std::string, std::string> findProgram(const std::string& name) {
    bool metOurselves = false;
    for (const Path& place : placesToLook(name)) {
        if (!isRegularFile(place) || access(place.c_str(), X_OK) != 0)
            continue;
        if (!isAiraCompiler(place))
            return place.string();
        metOurselves = true;
    }
    return tl::unexpected("the host compiler '" + name + "' " + (metOurselves ? "is AIRA itself" : "was not found"));
}

} // namespace

tl::expected<HostCompiler, std::string> findHostCompiler(Personality personality) {
    const bool isC = personality == Personality::C;
    const char* variable = isC ? "AIRA_CC" : "AIRA_CXX";
    const std::string setting = environment(variable, isC ? "cc" : "c++");
    Words words = splitResponseFile(setting);
    if (words.empty() || (setting.find('/') != std::string::npos && isRegularFile(setting)))
        words = {setting}; // a path, perhaps with spaces

    HostCompiler host;
    for (const std::string& word : words) {
        if (!host.flags.empty() || (!host.command.empty() && word.starts_with('-'))) {
            host.flags.push_back(word);
            continue;
        }
        const auto program = findProgram(word);
        if (!program)
            return tl::unexpected(program.error() + "; set " + variable + " to GCC or Clang");
        host.command.push_back(*program);
    }
    return host;
}

tl::expected<void, std::string> guardAgainstRecursion() {
    const std::string nesting = environment(kNestingVariable, "");
    if (nesting.size() >= kDeepestNesting)
        return tl::unexpected<std::string>(
            "the host compiler runs AIRA itself; set AIRA_CC and AIRA_CXX to GCC or Clang");
    setenv(kNestingVariable, (nesting + "+").c_str(), 1);
    return {};
}

std::string installationPrefix() {
    return resolved("/proc/self/exe").parent_path().parent_path();
}

} // namespace aira::driver
