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

} // namespace aira::train
