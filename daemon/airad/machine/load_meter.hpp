#pragma once

#include "machine/cpus.hpp"

#include <string_view>

namespace aira::airad {

/// The seconds for which the CPUs in `mask` have been busy, from the text of /proc/stat.
/// Niced work is left out, since it gives way by itself.
double busySeconds(std::string_view stat, const protocol::CpuMask& mask);

/// Estimates how many of the daemon's cores are busy with work that is not its running clients'.
class LoadMeter {
public:
    /// Starts a new interval, after a time in which nobody was measuring.
    void restart(double busySeconds);

    /// Ends an interval of `elapsed` seconds in which clients used `clientSeconds`. `spareCpus` are in our mask but
    /// beyond the cores that we share out; load that fits on them is in nobody's way.
    double measure(double busySeconds, double clientSeconds, double elapsed, int spareCpus);

private:
    double busySeconds_ = 0;
    double foreignCores_ = 0;
};

} // namespace aira::airad
