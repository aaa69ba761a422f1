#include "ask_daemon.hpp"
#include "commands.hpp"
#include "dispatch/settings.hpp"
#include "plug_ins.hpp"
#include "power/goal.hpp"
#include "predictor/sealed_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <utility>

namespace aira::cli {
namespace {

// As a shell has them.
constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;

constexpr std::chrono::milliseconds kPatience{500};

/// Registers this process, which the command is about to become. That tells the user now whether the daemon agrees,
/// and gives the nice value to serial phases and to children too.
void requestHighPriority() {
    const auto welcome = ask<protocol::Welcome>(protocol::Hello{.highPriority = true}, kPatience);
    if (!welcome)
        complain("warning: high priority needs airad, but " + welcome.error());
    else if (!welcome->notice.empty())
        complain("warning: " + welcome->notice);
}

void addTo(const char* variable, const std::string& entry) {
    const char* old = std::getenv(variable);
    if (old == nullptr || *old == '\0')
        setenv(variable, entry.c_str(), 1);
    else if ((":" + std::string(old) + ":").find(":" + entry + ":") == std::string::npos)
        setenv(variable, (std::string(old) + ":" + entry).c_str(), 1);
}

/// The loader ends a preloaded name at a space, but not a folder that it searches. Nothing can hold a colon.
bool preload(const std::filesystem::path& library) {
    const std::string path = std::filesystem::absolute(library).string();
    const bool readable = access(path.c_str(), R_OK) == 0;
    if (!readable || path.find(':') != std::string::npos ||
        library.filename().string().find(' ') != std::string::npos) {
        complain("cannot preload '" + path + "': " +
                 (readable ? "the loader takes no colon in a path, and no space in a name" : std::strerror(errno)));
        return false;
    }
    const bool spaced = path.find(' ') != std::string::npos;
    if (spaced)
        addTo("LD_LIBRARY_PATH", std::filesystem::path(path).parent_path());
    addTo("LD_PRELOAD", spaced ? library.filename().string() : path);
    setenv("AIRA_RUNTIME", (libraryFolder() / AIRA_RUNTIME_NAME).c_str(), 1);
    // AddressSanitizer would refuse to come second, although wrappers take none of its functions.
    addTo("ASAN_OPTIONS", "verify_asan_link_order=0");
    return true;
}

/// A program's time round a fast library call goes on first touches of its result, which huge pages halve. libaira does
/// the same for the programs that it is linked into.
void askForHugePages() {
    std::vector<std::string> unused;
    const char* tunables = std::getenv("GLIBC_TUNABLES");
    const Settings settings = readSettings([](const char* name) { return std::getenv(name); }, unused);
    if (settings.hugePages && settings.device != DeviceChoice::Cpu && access("/dev/nvidiactl", F_OK) == 0 &&
        (tunables == nullptr || std::strstr(tunables, "hugetlb") == nullptr))
        addTo("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
}

/// What is wrong with it; empty if nothing is.
std::string setGoal(std::string goal) {
    constexpr std::size_t kLargestFile = 1 << 20;
    const bool inFile = goal.size() > 1 && goal.front() == '@';
    const auto parsed = (inFile ? readWholeFile(goal.substr(1), kLargestFile) : goal).and_then(power::parseGoal);
    if (!parsed)
        return (inFile ? goal.substr(1) + ": " : "") + parsed.error();
    if (inFile)
        goal = '@' + std::filesystem::absolute(goal.substr(1)).string();
    setenv("AIRA_GOAL", goal.c_str(), 1);
    return "";
}

} // namespace

int run(Arguments arguments) {
    const auto take = [&] { return std::string(std::exchange(arguments, arguments.subspan(1)).front()); };
    std::optional<std::string> priority;
    std::optional<std::string> goal;
    std::vector<std::filesystem::path> wrappers;
    bool wrapsInstalled = true;
    while (!arguments.empty() && arguments.front()[0] == '-') {
        const std::string option = take();
        if (option == "--")
            break;
        if (option == "--priority")
            priority = arguments.empty() ? "" : take();
        else if (option.starts_with("--priority="))
            priority = option.substr(option.find('=') + 1);
        else if (option == "--goal")
            goal = arguments.empty() ? "" : take();
        else if (option.starts_with("--goal="))
            goal = option.substr(option.find('=') + 1);
        else if (option == "--wrap" && !arguments.empty())
            wrappers.emplace_back(take());
        else if (option == "--no-wrap")
            wrapsInstalled = false;
        else
            return badUsage("run: unknown option '" + option + "'");
    }
    if (priority && priority != "high" && priority != "normal")
        return badUsage("run: --priority must be high or normal, not '" + *priority + "'");
    if (const std::string problem = goal ? setGoal(*goal) : ""; !problem.empty())
        return badUsage("run: --goal: " + problem);
    if (arguments.empty())
        return badUsage("run: no command is given");

    if (!std::ranges::all_of(wrappers, preload))
        return kFailure;
    if (wrapsInstalled)
        std::ranges::for_each(installedPlugIns("wrappers"), preload);
    if (wrapsInstalled || !wrappers.empty())
        askForHugePages();
    if (priority)
        setenv("AIRA_PRIORITY", priority->c_str(), 1);
    if (priority == "high")
        requestHighPriority();
    execvp(arguments.front(), arguments.data());
    const int error = errno;
    complain(std::string("cannot run '") + arguments.front() + "': " + std::strerror(error));
    return error == ENOENT ? kNotFound : kCannotExecute;
}

} // namespace aira::cli
