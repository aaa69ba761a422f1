#include "compile_step.hpp"

#include "stand_in.hpp"

#include <cstdio>
#include <cstdlib>
#include <unistd.h>

namespace aira::driver {
namespace {

constexpr int kWrongPragma = 4; // aira-partition's status: the one failure that is the user's to mend

void show(const Outcome& outcome) {
    std::fwrite(outcome.output.data(), 1, outcome.output.size(), stderr);
}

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
        const std::string& source = input_.front();
        const std::optional<StandIn> standIn = prepareStandIn(command_, source, toolchain_);
        if (!standIn) {
            toolchain_.explain(source +
                               " stays on the CPU: its folder is read-only and shares header names with another");
            return compileOriginal({});
        }
        const Outcome partition = toolchain_.partition("--emit-host=" + standIn->path.string(),
                                                       Words{source, "--"} + flags_ + Words{"-x", language_});
        if (partition.status == kWrongPragma) {
            show(partition);
            return EXIT_FAILURE;
        }
        if (!partition.succeeded()) {
            toolchain_.explain(source + " stays on the CPU: aira-partition failed", partition);
            return compileOriginal({});
        }
        return compilePartitioned(*standIn);
    }

private:
    int compilePartitioned(const StandIn& standIn) {
        const Outcome attempt = compileStandIn(standIn, colourFlags());
        if (attempt.succeeded() && !mentionsGeneratedCode(attempt.output, standIn)) {
            show(attempt);
            return 0;
        }

        // The original decides what the user is told. If it passes, our code merely upset a warning.
        if (const int status = compileOriginal({}); status != 0)
            return status;
        const Outcome retry = compileStandIn(standIn, {"-w"});
        if (retry.succeeded())
            return 0;
        toolchain_.explain(input_.front() + " stays on the CPU: its partitioned source does not compile", retry);
        return compileOriginal({"-w"}); // the failure removed the output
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
