#pragma once

#include "predictor/features.hpp"

#include <tl/expected.hpp>

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <vector>

namespace aira::train {

struct TracedLaunch {
    std::string kernel;
    std::string device;
    std::string reason;
    std::uint64_t iterations = 0;
    int threads = 0;
    double seconds = 0; ///< Without transfers.
    std::optional<Features> features;
};

using TracedRun = std::vector<TracedLaunch>;

/// The launches of loops in a trace. The error names the line.
tl::expected<TracedRun, std::string> readTrace(std::istream& trace);

struct RunOptions {
    std::string device;
    int threads = 0;
    double timeoutSeconds = 0;
};

/// Runs a shell command on one device, apart from any daemon and history, with its standard output discarded.
tl::expected<TracedRun, std::string> runTraced(const std::string& command, const RunOptions& options);

/// One comparison of two ways to run a kernel on the CPU.
struct TracedTrial {
    std::string kernel;
    std::string versions; ///< The kernel's table.
    std::string challenger;
    int size = 0;
    double time = 0; ///< The challenger's, in a unit that holds for the kernel and size.
};

/// Runs a shell command on the CPU, where it tries every option that it has launches for. An empty `history` is the
/// user's own.
tl::expected<std::vector<TracedTrial>, std::string> runTrials(const std::string& command, const std::string& history,
                                                              double timeoutSeconds);

} // namespace aira::train
