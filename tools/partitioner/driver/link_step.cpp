// Each partitioned object carries its LLVM IR in a section, and the linker joins those like any others. So a first,
// ordinary link gathers the IR of exactly the objects and archive members that the program uses, without our knowing
// anything about archives, linker scripts or search paths. aira-partition turns that IR into an image, and a second
// link adds the image and libaira.
//
// The first link is a complete program, because stubs refer to libaira weakly. It is the one whose diagnostics and
// status the user gets, and it stays in place if anything after it fails.

#include "link_step.hpp"

#include "elf_file.hpp"

#include <algorithm>

namespace aira::driver {
namespace {

constexpr const char* kRuntimeLibrary = "libaira.so";
constexpr const char* kComponentsSection = ".aira.components"; // from aira/pragmas.h
constexpr int kNoRegions = 3;                                  // aira-partition's status

/// Compiles the device code of a linked file into an object.
std::optional<Path> makeImage(const CommandLine& command, const Path& linked, Toolchain& toolchain) {
    if (!ElfFile(linked).hasSection(kIrSection))
        return std::nullopt;
    const Path source = toolchain.scratchFile("aira-image.c");
    Path object = Path(source).replace_extension(".o");

    Words arguments = {Path(".") / linked}; // so that no name is taken for a flag
    if (!command.aira.architectures.empty())
        arguments.insert(arguments.begin(), "--aira-arch=" + command.aira.architectures);
    Outcome outcome = toolchain.partition("--emit-image=" + source.string(), arguments);
    if (outcome.status == kNoRegions)
        return std::nullopt;
    if (outcome.succeeded()) {
        if (!outcome.output.empty())
            toolchain.explain("aira-partition says:", outcome);
        outcome = toolchain.host(
            {"-O0", "-w", "-fPIC", "-I", toolchain.prefix() / "include", "-c", "-o", object, "-x", "c", source},
            Output::Captured);
    }
    if (outcome.succeeded())
        return object;
    toolchain.explain(linked.string() + " stays on the CPU: its device code could not be built", outcome);
    return std::nullopt;
}

/// Whether a shared library on the command line has regions. The program must then name libaira too: found only
/// through that library, it would come after libc and never see an allocation.
bool linksOffloadingLibrary(const CommandLine& command) {
    Words candidates = command.wordsOf(Role::Input);
    std::erase_if(candidates, [](const std::string& input) { return input.find(".so") == std::string::npos; });
    const Words folders = command.valuesOf("-L");
    for (const std::string& name : command.valuesOf("-l"))
        for (const std::string& folder : folders)
            candidates.push_back(Path(folder) / (name.starts_with(':') ? name.substr(1) : "lib" + name + ".so"));
    return std::ranges::any_of(candidates, [](const Path& path) { return ElfFile(path).needs(kRuntimeLibrary); });
}

Words secondLinkArguments(std::vector<Argument> arguments, const std::optional<Path>& image, Toolchain& toolchain) {
    std::erase_if(arguments, [](const Argument& argument) {
        return argument.role == Role::Output || argument.role == Role::DependencyFlag;
    });

    // After the user's libraries, so that an allocator among them still wins, but before libc.
    const Path libraries = toolchain.prefix() / "lib";
    const auto libc = std::ranges::find_if(arguments, [](const Argument& a) { return a.valueOf("-l") == "c"; });
    arguments.insert(libc, {{Role::LinkerFlag, {"-Wl,--push-state,--no-as-needed,-Bdynamic"}},
                            {Role::Input, {libraries / kRuntimeLibrary}},
                            {Role::LinkerFlag, {"-Wl,--pop-state", "-Xlinker", "-rpath", "-Xlinker", libraries}}});
    if (image)
        arguments.insert(arguments.begin(), {Role::Input, {*image}});

    // The linker's own dependency file must stay as the first link wrote it, free of temporary files.
    Words words = spell(arguments);
    if (std::ranges::any_of(words, [](const std::string& w) { return w.find("-dependency-file") != w.npos; }))
        words += {"-Xlinker", "--dependency-file=" + toolchain.scratchFile("link.d").string()};
    return words;
}

void linkAgain(const Words& arguments, const Path& output, Toolchain& toolchain) {
    const std::optional<Temporary> result = Temporary::fileBeside(output);
    if (!result) {
        toolchain.explain(output.string() + " stays on the CPU: no file can be made beside it");
        return;
    }
    const Outcome outcome = toolchain.host(arguments + Words{"-w", "-o", result->path()}, Output::Captured);
    if (!outcome.succeeded()) {
        toolchain.explain(output.string() + " stays on the CPU: it does not link with libaira", outcome);
        return;
    }
    // The IR has served its purpose. If objcopy is missing or fails, the file is only larger.
    toolchain.tool({"objcopy", std::string("--remove-section=") + kIrSection, result->path()});
    if (DeferredSignals::pending())
        return;

    std::error_code error;
    std::filesystem::permissions(result->path(), std::filesystem::status(output, error).permissions(), error);
    std::filesystem::rename(result->path(), output, error);
    if (error)
        toolchain.explain(output.string() + " stays on the CPU: " + error.message());
}

} // namespace

int link(const CommandLine& command, const std::vector<Argument>& arguments, Toolchain& toolchain) {
    if (const int status = toolchain.host(spell(arguments), Output::Shown).status; status != 0)
        return status;
    const Path output = command.output().value_or("a.out");
    if (command.has({"-r"}) || !isRegularFile(output))
        return 0;

    const std::optional<Path> image = makeImage(command, output, toolchain);
    if (image || ElfFile(output).hasSection(kComponentsSection) || linksOffloadingLibrary(command))
        linkAgain(secondLinkArguments(arguments, image, toolchain), output, toolchain);

    // A build system would take the first link for the finished program.
    if (std::error_code ignored; DeferredSignals::pending())
        std::filesystem::remove(output, ignored);
    return 0;
}

} // namespace aira::driver
