#include "compile_step.hpp"

#include "duplicate_versions.hpp"
#include "stand_in.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <ranges>
#include <unistd.h>

namespace aira::driver {
namespace {

constexpr int kWrongPragma = 4; // aira-partition's status: the one failure that is the user's to mend
constexpr const char* kNoVersions = "AIRA_NO_VERSIONS";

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

/// A guess that aira-partition will find nothing to change: no directive, and no static variable to give a name to.
bool seemsToNeedNoChange(std::string_view source) {
    const auto hasPart = [](std::string_view text, const char* part) { return text.find(part) != text.npos; };
    return std::ranges::none_of(std::views::split(source, '\n'), [&](const auto& characters) {
        const std::string_view line(characters.begin(), characters.end());
        return (hasPart(line, "pragma") && (hasPart(line, "omp") || hasPart(line, "aira"))) ||
               line.starts_with("namespace {") ||
               (line.starts_with("static ") && !hasPart(line, "(") && !hasPart(line, "const") &&
                (hasPart(line, ";") || hasPart(line, "=")));
    });
}

class Compilation {
public:
    Compilation(const CommandLine& command, const Argument& input, const Path& output, Toolchain& toolchain)
        : command_(command), input_(input), toolchain_(toolchain), language_(command.sourceLanguage(input)),
          flags_(command.wordsOf(Role::Flag)), output_(output),
          destination_{command.stage == Stage::Assembly ? "-S" : "-c", "-o", output} {}

    int run() {
        const std::string& source = input_.front();
        const std::optional<StandIn> standIn = prepareStandIn(command_, source, toolchain_);
        if (!standIn) {
            toolchain_.explain(source +
                               " stays on the CPU: its folder is read-only and shares header names with another");
            return compileOriginal({});
        }
        return mayCompileEarly() ? compileWhilePartitioning(*standIn) : finish(*standIn, runPartition(*standIn, {}));
    }

private:
    Outcome runPartition(const StandIn& standIn, Words moreOptions) {
        if (!command_.aira.versions.empty())
            moreOptions.push_back("--emit-versions=" + command_.aira.versions);
        return toolchain_.partition("--emit-host=" + standIn.path.string(),
                                    moreOptions + Words{input_.front(), "--"} + flags_ + Words{"-x", language_});
    }

    /// Most files of a project have no regions. Those are compiled as they are, while their IR is being made.
    int compileWhilePartitioning(const StandIn& standIn) {
        const Path unit = toolchain_.scratchFile("unit");
        auto pending = std::async([&] { return runPartition(standIn, {"--emit-unit=" + unit.string()}); });
        const Outcome compiled =
            toolchain_.host(colourFlags() + flags_ + destination_ + spell({input_}), Output::Captured);
        const Outcome partition = pending.get();
        // A file that does need changing may have failed for that very reason: a header's `#pragma aira` under -Werror.
        const bool changed = partition.succeeded() && !isRegularFile(unit);
        if (compiled.succeeded() ? partition.succeeded() && attach(unit) : !changed) {
            show(compiled);
            return compiled.status;
        }
        if (std::error_code ignored; isRegularFile(output_))
            std::filesystem::remove(output_, ignored);
        return finish(standIn, partition);
    }

    int finish(const StandIn& standIn, const Outcome& partition) {
        if (partition.status == kWrongPragma) {
            show(partition);
            return EXIT_FAILURE;
        }
        if (!partition.succeeded()) {
            toolchain_.explain(input_.front() + " stays on the CPU: aira-partition failed", partition);
            return compileOriginal({});
        }
        if (partition.output.starts_with("warning:"))
            std::fprintf(stderr, "%s: %s", program_invocation_short_name, partition.output.c_str());
        else if (!partition.output.empty())
            toolchain_.explain("aira-partition says:", partition);
        const std::string source = !command_.aira.versions.empty() ? readFile(standIn.path).value_or("") : "";
        return source.find(kNoVersions) != source.npos ? compileVersions(standIn, source) : compilePartitioned(standIn);
    }

    /// Each version repeats its loop's warnings, so if there are any, a compilation without versions gives them.
    int compileVersions(const StandIn& standIn, const std::string& source) {
        const auto compileWith = [&](const std::string& macros) {
            return writeFile(standIn.path, macros + source) ? compileStandIn(standIn, {"-w"}) : Outcome{1, ""};
        };
        const auto compileWithout = [&] {
            writeFile(standIn.path, std::string("#define ") + kNoVersions + "\n" + source);
            return compilePartitioned(standIn);
        };
        Outcome attempt = compileStandIn(standIn, {});
        const std::string duplicates = attempt.succeeded() ? dropDuplicateVersions(output_) : "";
        const bool quiet = attempt.succeeded() && attempt.output.empty();
        if (!quiet) {
            const auto finished = attempt.succeeded() && duplicates.empty() ? saveObject() : std::nullopt;
            if (const int status = compileWithout(); status != 0)
                return status;
            if (finished && writeFile(output_, *finished))
                return 0;
        }
        if (!quiet || !duplicates.empty())
            attempt = compileWith(duplicates);
        if (attempt.succeeded())
            return 0;
        toolchain_.explain(input_.front() + " has one version of each kernel: the others do not compile", attempt);
        return compileWith(std::string("#define ") + kNoVersions + "\n").succeeded() ? 0 : compileOriginal({"-w"});
    }

    /// For putting back after another compilation; nothing if that also replaces files that go with it.
    [[nodiscard]] std::optional<std::string> saveObject() const {
        return !command_.writesBesideObjects() && isRegularFile(output_) ? readFile(output_) : std::nullopt;
    }

    [[nodiscard]] bool mayCompileEarly() const {
        return command_.stage != Stage::Assembly && !command_.has({"-flto*", "-emit-llvm"}) &&
               seemsToNeedNoChange(readFile(input_.front()).value_or(""));
    }

    /// objcopy would leave Clang's table of significant addresses pointing at the wrong symbols.
    [[nodiscard]] bool attach(const Path& unit) const {
        return isRegularFile(unit) && isRegularFile(output_) &&
               toolchain_
                   .tool({"objcopy", "--remove-section=.llvm_addrsig",
                          std::string("--add-section=") + kIrSection + "=" + unit.string(), Path(".") / output_})
                   .succeeded();
    }

    int compilePartitioned(const StandIn& standIn) {
        const Outcome attempt = compileStandIn(standIn, colourFlags());
        if (attempt.succeeded() && !mentionsGeneratedCode(attempt.output, standIn)) {
            show(attempt);
            return 0;
        }

        // The original decides what the user is told. If it passes, our code merely upset a warning.
        const bool steered = readFile(standIn.path).value_or("").find("#pragma aira") != std::string::npos;
        if (const int status = compileOriginal(steered ? Words{"-Wno-unknown-pragmas"} : Words{}); status != 0)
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
    Path output_;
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
