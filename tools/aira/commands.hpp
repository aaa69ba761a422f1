/// The subcommands of `aira`. Each is a file, and a row of the table in main.cpp.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace aira::cli {

/// What follows the subcommand's name. As in argv, a null pointer follows the last.
using Arguments = std::span<char*>;

inline constexpr int kFailure = 1;
inline constexpr int kBadUsage = 2;

struct Command {
    std::string_view name;
    std::string_view synopsis;
    std::string_view summary;
    std::string_view examples;       ///< Lines, each with its newline.
    int (*run)(Arguments arguments); ///< Returns the exit status.
};

int status(Arguments arguments);
int run(Arguments arguments);
int top(Arguments arguments);
int makeReport(Arguments arguments);
int runDoctor(Arguments arguments);
int listVariants(Arguments arguments);

/// Prints "aira: MESSAGE" on stderr.
void complain(const std::string& message);

/// Complains, points to the help, and returns kBadUsage.
int badUsage(const std::string& message);

} // namespace aira::cli
