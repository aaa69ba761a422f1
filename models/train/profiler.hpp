#pragma once

#include "train/commands.hpp"
#include "train/profile.hpp"
#include "train/traced_run.hpp"

namespace aira::train {

/// Pairs the launches of two runs of one command, and gives a sample for each kernel and size. Sizes within a factor
/// of two make one sample, from the medians, so that a kernel launched 10,000 times does not outweigh the rest.
/// The samples' `program` and `command` are left empty.
Profile pairRuns(const TracedRun& onDevice, const TracedRun& onCpu);

struct ProfileOptions {
    Batch batch;
    std::string output;
    std::string program; ///< For every command; if empty, each is named after its first word.
    std::string device = "gpu";
    std::vector<int> threads;
};

tl::expected<Profile, std::string> profileCommand(const std::string& command, const ProfileOptions& options);

/// Times the commands and adds their samples to the output, which is complete after each. Commands that it already
/// holds are skipped, so an interrupted call can be repeated.
/// Several processes may add to one output at once.
tl::expected<void, std::string> profileCommands(const ProfileOptions& options, std::ostream& progress);

} // namespace aira::train
