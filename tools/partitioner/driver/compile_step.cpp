#include "compile_step.hpp"

#include "stand_in.hpp"

#include <cstdio>
#include <cstdlib>
#include <unistd.h>

namespace aira::driver {
namespace {

/// Output that is captured and shown later would otherwise lose its colours.
Words colourFlags() {
    const char* terminal = std::getenv("TERM");
    if (isatty(STDERR_FILENO) && terminal && std::string_view(terminal) != "dumb")
        return {"-fdiagnostics-color=always"};
    return {};
}

/// Whether diagnostics speak of code or files that the user never wrote.
bool mentionsGeneratedCode(const std::string& diagnostics, const StandIn& standIn) {
    const auto mentions = [&](std::string_view text) { return diagnostics.find(text) != std::string::npos; };
    return mentions("aira_") || mentions("AIRA_") || mentions("aira/stub.h") || mentions(standIn.path.native());
}

class Compilation {
public:
    Compilation(const CommandLine& command, const Argument& input, const Path& output, Toolchain& toolchain)
        : command_(command), input_(input), toolchain_(toolchain), language_(command.sourceLanguage(input)),
          flags_(command.wordsOf(Role::Flag)),
          destination_{command.stage == Stage::Assembly ? "-S" : "-c", "-o", output} {}

    int run() {
        const std::optional<StandIn> standIn = partition();
        if (!standIn)
            return compileOriginal({});

        const Outcome attempt = compileStandIn(*standIn, colourFlags());
        if (attempt.succeeded() && !mentionsGeneratedCode(attempt.output, *standIn)) {
            std::fwrite(attempt.output.data(), 1, attempt.output.size(), stderr);
            return 0;
        }

        // The original decides what the user is told. If it passes, our code merely upset a warning.
        if (const int status = compileOriginal({}); status != 0)
            return status;
        const Outcome retry = compileStandIn(*standIn, {"-w"});
        if (retry.succeeded())
            return 0;
        toolchain_.explain(input_.front() + " stays on the CPU: its partitioned source does not compile", retry);
        return compileOriginal({"-w"}); // the failure removed the output
    }

private:
    std::optional<StandIn> partition() {
        const std::string& source = input_.front();
        std::optional<StandIn> standIn = prepareStandIn(command_, source, toolchain_);
        if (!standIn) {
            toolchain_.explain(source +
                               " stays on the CPU: its folder is read-only and shares header names with another");
            return std::nullopt;
        }
        const Outcome outcome = toolchain_.partition("--emit-host=" + standIn->path.string(),
                                                     Words{source, "--"} + flags_ + Words{"-x", language_});
        if (outcome.succeeded())
            return standIn;
        toolchain_.explain(source + " stays on the CPU: aira-partition failed", outcome);
        return std::nullopt;
    }

    int compileOriginal(const Words& moreFlags) {
        return toolchain_.host(flags_ + moreFlags + destination_ + spell({input_}), Output::Shown).status;
    }

    Outcome compileStandIn(const StandIn& standIn, const Words& moreFlags) {
        return toolchain_.host(moreFlags + standIn.flagsBefore + flags_ + standIn.flagsAfter + destination_ +
                                   Words{"-x", language_, standIn.path},
                               Output::Captured);
    }

    const CommandLine& command_;
    const Argument& input_;
    Toolchain& toolchain_;
    std::string language_;
    Words flags_;
    Words destination_;
};

} // namespace

int compile(const CommandLine& command, const Argument& input, const Path& output, Toolchain& toolchain) {
    return Compilation(command, input, output, toolchain).run();
}

Path compiledName(const CommandLine& command, const Argument& input) {
    const char* extension = command.stage == Stage::Assembly ? ".s" : ".o";
    return command.output().value_or(Path(input.front()).filename().replace_extension(extension));
}

} // namespace aira::driver
