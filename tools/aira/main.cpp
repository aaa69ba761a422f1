#include "commands.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

namespace aira::cli {
namespace {

constexpr auto kCommands = std::to_array<Command>({
    {"doctor", "", "Check the compiler, GPU, daemon, model and permissions. Exits with 1 if something is broken.",
     "  aira doctor\n", runDoctor},
    {"report", "TRACE [-o FILE] [--format html|perfetto]",
     "Explain a run in one HTML page, or convert its trace for Perfetto.",
     "  AIRA_TRACE=run.jsonl ./solver && aira report run.jsonl -o run.html\n"
     "  aira report run.jsonl --format perfetto\n",
     makeReport},
    {"run", "[--priority high|normal] [--goal GOAL|@FILE] [--wrap LIBRARY]... [--no-wrap] -- COMMAND [ARGUMENT]...",
     "Run any program under AIRA, which takes over its BLAS and FFTW calls.",
     "  aira run -- octave-cli model.m\n  aira run --priority high -- ./solver input.dat\n"
     "  aira run --goal 'fastest under 150 W' -- ./solver input.dat\n",
     run},
    {"status", "[--json]", "Show the daemon's policy and clients. Exits with 1 where no daemon answers.",
     "  aira status --json | jq '.clients[].threads'\n", status},
    {"top", "[--interval SECONDS] [--once]", "Watch programs, grants, devices, memory and power. Press q to leave.",
     "  aira top --interval 0.5\n", top},
    {"variants", "[FILE]...", "List the variants in programs and libraries, or else the installed back ends.",
     "  aira variants ./solver libfast.so\n", listVariants},
});

bool asksForHelp(std::string_view argument) {
    return argument == "--help" || argument == "-h";
}

void printHelp(std::span<const Command> commands, std::FILE* stream) {
    std::string text = "Usage:\n";
    for (const Command& command : commands) {
        text.append("  aira ")
            .append(command.name)
            .append(command.synopsis.empty() ? "" : " ")
            .append(command.synopsis);
        text.append("\n      ").append(command.summary).append("\n");
    }
    text += "\nExamples:\n";
    for (const Command& command : commands)
        text += command.examples;
    std::fputs(text.c_str(), stream);
}

int dispatch(Arguments arguments) {
    if (arguments.empty()) {
        printHelp(kCommands, stderr);
        return kBadUsage;
    }
    const std::string name = arguments[0];
    if (asksForHelp(name) || name == "help") {
        printHelp(kCommands, stdout);
        return 0;
    }
    if (name == "--version") {
        std::puts("aira " AIRA_VERSION);
        return 0;
    }
    const auto* command = std::ranges::find(kCommands, name, &Command::name);
    if (command == kCommands.end())
        return badUsage((name.starts_with('-') ? "unknown option '" : "unknown command '") + name + "'");
    if (arguments.size() > 1 && asksForHelp(arguments[1])) {
        printHelp({command, 1}, stdout);
        return 0;
    }
    return command->run(arguments.subspan(1));
}

} // namespace

void complain(const std::string& message) {
    std::fprintf(stderr, "aira: %s\n", message.c_str());
}

int badUsage(const std::string& message) {
    complain(message + "\nTry 'aira --help'.");
    return kBadUsage;
}

} // namespace aira::cli

int main(int argc, char** argv) {
    const int status = aira::cli::dispatch(std::span(argv, argc).subspan(1));
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0)
        return status;
    aira::cli::complain("cannot write the output");
    return aira::cli::kFailure;
}
