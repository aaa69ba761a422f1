#pragma once

#include "train/profile.hpp"
#include "train/traced_run.hpp"

#include <ostream>

namespace aira::train {

/// Pairs the launches of two runs of one command, and gives a sample for each kernel and size. Sizes within a factor
/// of two make one sample, from the medians, so that a kernel launched 10,000 times does not outweigh the rest.
/// The samples' `program` and `command` are left empty.
Profile pairRuns(const TracedRun& onDevice, const TracedRun& onCpu);

struct ProfileOptions {
    std::vector<std::string> commands; ///< For the shell.
    std::string output;
    std::string program; ///< For every command; if empty, each is named after its first word.
    std::string device = "gpu";
    std::vector<int> threads;
    double timeoutSeconds = 600; ///< For one run.
    double budgetSeconds = 0;    ///< No command is started after this long; 0 is no limit.
};

/// Times the commands and adds their samples to the output, which is complete after each. Commands that it already
/// holds are skipped, so an interrupted call can be repeated. One that fails does not stop the rest, but is an error.
/// Several processes may add to one output at once.
tl::expected<void, std::string> profileCommands(const ProfileOptions& options, std::ostream& progress);

/// One command a line; blank lines and lines that start with # are left out.
tl::expected<std::vector<std::string>, std::string> readCommands(const std::string& path);

/// For "K/N", every Nth command from the Kth.
tl::expected<std::vector<std::string>, std::string> partOf(const std::vector<std::string>& commands,
                                                           const std::string& part);

/// The shell command that runs exactly these words.
std::string quoteCommand(const std::vector<std::string>& words);

} // namespace aira::train
