/// Lists of shell commands, and going through them.
#pragma once

#include <tl/expected.hpp>

#include <functional>
#include <ostream>
#include <string>
#include <vector>

namespace aira::train {

struct Batch {
    std::vector<std::string> commands;
    double timeoutSeconds = 600; ///< For one run.
    double budgetSeconds = 0;    ///< No command is started after this long; 0 is no limit.
    bool showsBar = false;       ///< The progress goes to a terminal.
};

/// Gives a line of progress to each command, which ends in what `run` returns. One that fails does not stop the rest,
/// but is an error.
tl::expected<void, std::string>
runBatch(const Batch& batch, std::ostream& progress,
         const std::function<tl::expected<std::string, std::string>(const std::string& command)>& run);

/// Such as "[######--------------] 30%, about 70 s left".
std::string progressBar(std::size_t done, std::size_t all, double secondsLeft);

/// The file name of the first word that does not set a variable.
std::string programOf(const std::string& command);

/// One command a line; blank lines and lines that start with # are left out.
tl::expected<std::vector<std::string>, std::string> readCommands(const std::string& path);

/// For "K/N", every Nth command from the Kth.
tl::expected<std::vector<std::string>, std::string> partOf(const std::vector<std::string>& commands,
                                                           const std::string& part);

/// The shell command that runs exactly these words.
std::string quoteCommand(const std::vector<std::string>& words);

} // namespace aira::train
