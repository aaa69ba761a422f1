#include "predictor/roofline.hpp"

#include <algorithm>
#include <cmath>

namespace aira {
namespace {

constexpr double kInstructionsPerCycle = 2; // Where the compiler has not counted cycles.

/// Limits overlap, but not perfectly: this is the largest where that is far the largest.
double overlapped(std::initializer_list<double> times) {
    double squares = 0;
    for (const double time : times)
        squares += time * time;
    return std::sqrt(squares);
}

double cyclesOf(const Features& f) {
    return f.cpuCycles > 0 ? f.cpuCycles : f.instructions / kInstructionsPerCycle;
}

/// The part of the data that a cache of this size does not hold.
double beyond(double cacheBytes, const Features& f) {
    return std::max(0.0, 1 - cacheBytes / std::max(f.memoryTx, 1.0));
}

double cpuSeconds(const Features& f, const Rates& r, const Speeds::Device& speed) {
    const double threads = std::clamp(f.workItems, 1.0, f.cpuThreads);
    const double each = std::ceil(f.workItems / threads);
    const double arithmetic = each * cyclesOf(f) / r.cyclesPerSecond;
    const double cache = each * (f.memoryBytes / r.nearCacheBandwidth + f.cpuScattered * r.scatteredSeconds);
    const double uncached = beyond(r.farCacheBytes, f);
    const double bytes =
        std::min(f.workItems * (f.memoryBytes + f.cpuScattered * r.cpuScatteredBytes), f.memoryTx + f.memoryRx);
    const double streaming =
        bytes * (beyond(threads * r.nearCacheBytes, f) * (1 - uncached) / (threads * r.farCacheBandwidth) +
                 uncached / std::min(threads * r.coreMemoryBandwidth, r.memoryBandwidth));
    const double misses = each * f.cpuScattered * uncached * r.scatteredMissSeconds;
    const double atomics = f.workItems * f.atomics * r.cpuAtomicSeconds / std::sqrt(threads);
    return (r.forkSeconds + r.forkSecondsPerThread * f.cpuThreads) / speed.start + atomics / speed.memory +
           overlapped(
               {overlapped({arithmetic, cache}) / speed.arithmetic, overlapped({streaming, misses}) / speed.memory});
}

double gpuSeconds(const Features& f, const Rates& r, const Speeds::Device& speed) {
    const double each = f.workItems / std::max({f.deviceItems, f.workItems, 1.0});
    const double traffic = f.workItems * f.memoryBytes;
    const double arithmetic =
        overlapped({f.workItems * f.instructions / r.gpuInstructionRate,
                    each * f.instructions / r.gpuThreadInstructionRate, each * cyclesOf(f) / r.gpuThreadCycleRate});
    const double waits = f.scattered * (r.gpuScatteredSeconds + beyond(r.gpuCacheBytes, f) * r.gpuScatteredMissSeconds);
    const double memory = overlapped({each * f.memoryBytes / r.gpuThreadBandwidth, each * waits,
                                      (traffic + f.workItems * f.scattered * r.gpuScatteredBytes) / r.gpuCacheBandwidth,
                                      std::min(traffic, f.memoryTx + f.memoryRx) / r.gpuMemoryBandwidth});
    return r.gpuLaunchSeconds / speed.start + f.workItems * f.atomics * r.gpuAtomicSeconds / speed.memory +
           overlapped({arithmetic / speed.arithmetic, memory / speed.memory});
}

} // namespace

Prediction roofline(const Features& features, const Rates& rates, const Speeds& speeds) noexcept {
    return {cpuSeconds(features, rates, speeds.cpu), gpuSeconds(features, rates, speeds.gpu)};
}

} // namespace aira
