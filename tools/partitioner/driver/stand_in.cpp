// `#include "x.h"` looks first in the folder that really holds the including file; `#line` does not change that.
// A stand-in in the scratch folder gets `-iquote` for the original's folder instead, which differs in two ways:
//
//  - Headers in other folders search it too, so its config.h would hide the one that they were meant to find.
//  - A source named without a folder has its headers named "./x.h" rather than "x.h", in __FILE__ and diagnostics.
//
// In those two cases the stand-in is a hidden file beside the original, for as long as it takes to compile.

#include "stand_in.hpp"

#include <algorithm>

namespace aira::driver {
namespace {

/// Whether a header or a subfolder of `folder` has a namesake in a folder that the user's flags search before it.
bool wouldHideHeaders(const CommandLine& command, const Path& folder) {
    Words searched = command.valuesOf("-iquote") + command.valuesOf("-I") + command.valuesOf("-isystem");
    searched.erase(std::ranges::find_if(searched, [&](const Path& other) { return isSameFile(other, folder); }),
                   searched.end());
    if (searched.empty())
        return false;

    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
        const Path name = entry->path().filename();
        const std::string extension = name.extension();
        const bool isIncludable = extension.starts_with(".h") || extension.starts_with(".i") || extension == ".def" ||
                                  entry->is_directory(error);
        const auto holdsNamesake = [&](const Path& other) { return std::filesystem::exists(other / name, error); };
        if (isIncludable && std::ranges::any_of(searched, holdsNamesake))
            return true;
    }
    return false;
}

/// The name that the user's own prefix maps give the source. A path is mapped only once, so ours must include theirs.
std::string debugName(const CommandLine& command, const std::string& source) {
    std::string name = source;
    for (const std::string& map : command.valuesOf("-ffile-prefix-map=") + command.valuesOf("-fdebug-prefix-map=")) {
        const size_t equals = map.find('=');
        if (equals != std::string::npos && source.starts_with(map.substr(0, equals)))
            name = map.substr(equals + 1) + source.substr(equals);
    }
    return name;
}

} // namespace

std::optional<StandIn> prepareStandIn(const CommandLine& command, const Path& source, Toolchain& toolchain) {
    const Path folder = source.has_parent_path() ? source.parent_path() : ".";
    const bool hidesHeaders = wouldHideHeaders(command, folder);

    StandIn standIn;
    if (hidesHeaders || !source.has_parent_path())
        standIn.hiddenFile = Temporary::fileBeside(source);
    if (standIn.hiddenFile) {
        standIn.path = standIn.hiddenFile->path();
    } else if (hidesHeaders) {
        return std::nullopt;
    } else {
        standIn.path = toolchain.scratchFile(source.filename());
        standIn.flagsBefore = {"-iquote", folder};
    }
    // Stubs shift the code, and a tight loop that comes to lie across a line of the cache loses up to a quarter.
    standIn.flagsBefore.emplace_back("-falign-loops=32");
    standIn.flagsAfter = {"-idirafter", toolchain.prefix() / "include",
                          "-ffile-prefix-map=" + standIn.path.string() + "=" + debugName(command, source)};
    return standIn;
}

} // namespace aira::driver
