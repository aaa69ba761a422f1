/// Runs programs until their kernels have tried all their options.
#pragma once

#include "train/commands.hpp"
#include "train/flag_profile.hpp"
#include "train/traced_run.hpp"

namespace aira::train {

struct TuningOptions {
    Batch batch;
    int mostRuns = 20; ///< Of each command.
    std::string output;
};

/// What is learned stays in the user's history.
tl::expected<void, std::string> tuneCommands(const TuningOptions& options, std::ostream& progress);

/// For programs built with --aira-versions=all. The output is complete after each command, and commands that it holds
/// are skipped.
tl::expected<void, std::string> profileFlags(const TuningOptions& options, std::ostream& progress);

/// A sample for each kernel and size that has tried all of its versions. `program` and `command` are left empty.
FlagProfile samplesOf(const std::vector<TracedTrial>& trials);

} // namespace aira::train
