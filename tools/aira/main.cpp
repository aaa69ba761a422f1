#include "commands.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

namespace aira::cli {
namespace {

constexpr std::array<Command, 2> kCommands{{
    {"status", "[--json]", "Show the daemon's policy and clients. Exits with 1 where no daemon answers.", status},
    {"run", "[--priority high|normal] -- COMMAND [ARGUMENT]...", "Run a program under AIRA.", run},
}};

bool asksForHelp(std::string_view argument) {
    return argument == "--help" || argument == "-h";
}

void printHelp(std::span<const Command> commands, std::FILE* stream) {
    std::string text = "Usage:\n";
    for (const Command& command : commands) {
        text.append("  aira ").append(command.name).append(" ").append(command.synopsis);
        text.append("\n      ").append(command.summary).append("\n");
    }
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
