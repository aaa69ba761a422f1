#include "machine/load_meter.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

namespace aira::airad {
namespace {

/// The kernel counts in hundredths of a second, and a burst of load is no reason to resize every team.
constexpr double kMemorySeconds = 0.5;

} // namespace

double busySeconds(std::string_view stat, const protocol::CpuMask& mask) {
    double ticks = 0;
    std::istringstream lines{std::string(stat)};
    for (std::string line; std::getline(lines, line) && line.starts_with("cpu");) {
        if (line.starts_with("cpu ")) // The total.
            continue;
        std::size_t cpu = 0;
        double user = 0;
        double niced = 0;
        double system = 0;
        std::istringstream(line.substr(3)) >> cpu >> user >> niced >> system;
        if (cpu / 64 < mask.size() && (mask[cpu / 64] >> cpu % 64 & 1) != 0)
            ticks += user + system;
    }
    return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
}

void LoadMeter::restart(double busySeconds) {
    busySeconds_ = busySeconds;
    foreignCores_ = 0;
}

double LoadMeter::measure(double busySeconds, double clientSeconds, double elapsed, int spareCpus) {
    const double foreign = (busySeconds - std::exchange(busySeconds_, busySeconds) - clientSeconds) / elapsed;
    foreignCores_ = std::lerp(foreignCores_, std::max(foreign, 0.0), 1 - std::exp(-elapsed / kMemorySeconds));
    return std::max(foreignCores_ - spareCpus, 0.0);
}

} // namespace aira::airad
