#pragma once

#include <cstdint>
#include <string>

namespace aira::airad {

/// Counts since the daemon started.
struct Totals {
    std::uint64_t joined = 0;
    std::uint64_t refused = 0;
    std::uint64_t launchesOfDeparted = 0;
};

/// Prometheus's text format, from the daemon's JSON status. No series names a user or a process, so their number is
/// bounded and they tell the network nothing about who runs what.
std::string formatMetrics(const std::string& status, const Totals& totals);

} // namespace aira::airad
