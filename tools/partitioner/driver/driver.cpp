#include "driver.hpp"

#include "compile_step.hpp"
#include "dependency_files.hpp"
#include "host_compiler.hpp"
#include "link_step.hpp"
#include "response_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace aira::driver {
namespace {

int fail(const std::string& message) {
    std::fprintf(stderr, "%s: error: %s\n", program_invocation_short_name, message.c_str());
    return EXIT_FAILURE;
}

bool isHeader(const Argument& input) {
    return input.language.empty() ? Path(input.front()).extension().native().starts_with(".h")
                                  : input.language.ends_with("-header");
}

/// Why the inputs cannot be taken one at a time; null if they can.
const char* obstacleInInputs(const CommandLine& command) {
    if (command.stage != Stage::Link && command.output() && command.wordsOf(Role::Input).size() > 1)
        return "it names one output for several inputs";
    for (const Argument& input : command.arguments) {
        if (input.role != Role::Input)
            continue;
        // This also catches the value of an option that we do not know.
        if (!isRegularFile(input.front()))
            return "an input is not a file";
        if (isHeader(input))
            return "it precompiles a header";
        if (command.stage != Stage::Link && command.sourceLanguage(input).empty())
            return "an input is not C or C++";
        if (isSameFile(input.front(), command.output().value_or("")))
            return "its output is one of its inputs";
    }
    return nullptr;
}

/// Why the host compiler must be handed the command as it is; null if AIRA can take part.
const char* obstacle(const CommandLine& command) {
    const bool links = command.stage == Stage::Link;
    if (command.stage == Stage::Other)
        return "it makes no machine code";
    // Links are looked at even so: CMake, for one, names the OpenMP library instead of passing the flag.
    if (!command.openmp && !links)
        return "it does not enable OpenMP";
    if (links && command.has({"-static", "--static", "-static-pie"}))
        return "a static program cannot load libaira";
    if (command.output() == "-" || command.output() == "/dev/stdout")
        return "it writes to stdout";
    if (const char* reason = obstacleInInputs(command))
        return reason;

    if (!command.hasSources())
        return nullptr;
    if (command.has({"--coverage", "-coverage", "-fprofile-arcs", "-ftest-coverage", "-fcoverage-mapping"}))
        return "coverage counts only what runs on the CPU";
    if (command.has({"-fprofile-generate*", "-fprofile-use*", "-fprofile-instr-*", "-fbranch-probabilities"}))
        return "a profile fits only the code that it was taken from";
    if (command.has({"-save-temps*", "--save-temps*"}) || std::getenv("DEPENDENCIES_OUTPUT"))
        return "the files that it keeps must describe the original source";
    if (links && command.writesBesideObjects())
        return "it names files after objects that it does not keep; compile with -c, then link";
    return nullptr;
}

/// Like the host compiler, goes on to the other inputs after one has failed.
int compileEach(const CommandLine& command, Toolchain& toolchain) {
    int status = 0;
    for (const Argument& input : command.arguments)
        if (input.role == Role::Input)
            status = std::max(status, compile(command, input, compiledName(command, input), toolchain));
    return status;
}

int compileAndLink(const CommandLine& command, Toolchain& toolchain) {
    std::vector<Argument> arguments = command.arguments;
    std::erase_if(arguments, [](const Argument& argument) { return argument.role == Role::DependencyFlag; });
    int status = 0;
    for (Argument& input : arguments) {
        if (input.role != Role::Input || command.sourceLanguage(input).empty())
            continue;
        const Path object = toolchain.scratchFile(Path(input.front()).filename().replace_extension(".o"));
        status = std::max(status, compile(command, input, object, toolchain));
        input = {Role::Input, {object}};
    }
    return status != 0 ? status : link(command, arguments, toolchain);
}

int build(const CommandLine& command, Toolchain& toolchain) {
    if (!command.openmp || !command.hasSources())
        return link(command, command.arguments, toolchain);
    if (!writeDependencyFiles(command, toolchain))
        return toolchain.host(command.hostWords, Output::Shown).status; // it will fail too, and say why
    return command.stage == Stage::Link ? compileAndLink(command, toolchain) : compileEach(command, toolchain);
}

} // namespace

int drive(const Words& arguments, Personality personality) {
    const auto host = guardAgainstRecursion().and_then([&] { return findHostCompiler(personality); });
    if (!host)
        return fail(host.error());
    auto command = parseCommandLine(expandResponseFiles(host->flags + arguments), personality);
    if (!command)
        return fail(command.error());
    if (const char* verbose = std::getenv("AIRA_VERBOSE"); verbose && std::string_view(verbose) == "1")
        command->aira.verbose = true;

    const auto handOver = [&](const char* reason) {
        if (command->aira.verbose)
            std::fprintf(stderr, "%s: left to the host compiler: %s\n", program_invocation_short_name, reason);
        return replaceProcess(host->command + (command->aira.given ? command->hostWords : host->flags + arguments));
    };
    if (const char* reason = obstacle(*command))
        return handOver(reason);

    const DeferredSignals signals;
    std::optional<Temporary> scratch = Temporary::folder();
    if (!scratch)
        return handOver("no temporary folder can be made");
    Toolchain toolchain(host->command, command->aira, std::move(*scratch));
    return build(*command, toolchain);
}

} // namespace aira::driver
