#include "predictor/roofline.hpp"

#include <algorithm>
#include <cmath>

namespace aira {
namespace {

// These rates fit the pretrained profiles. Trained models hold corrections to them, so changing one needs a new
// version of the model format.
constexpr double kForkSeconds = 1.4e-6;
constexpr double kForkSecondsPerThread = 0.22e-6;
constexpr double kCyclesPerSecond = 2.9e9;
constexpr double kInstructionsPerCycle = 2;  // Where the compiler has not counted cycles.
constexpr double kNearCacheBandwidth = 75e9; // These four are for one core.
constexpr double kNearCacheBytes = 0.6e6;
constexpr double kFarCacheBandwidth = 14e9;
constexpr double kCoreMemoryBandwidth = 12e9;
constexpr double kFarCacheBytes = 21e6;
constexpr double kMemoryBandwidth = 90e9;
constexpr double kCpuScatteredBytes = 30;        // Wasted, of a cache line.
constexpr double kScatteredSeconds = 0.4e-9;     // In the cache,
constexpr double kScatteredMissSeconds = 1.2e-9; // and beyond it, where misses overlap.
constexpr double kCpuAtomicSeconds = 10e-9;

constexpr double kGpuLaunchSeconds = 16e-6;
constexpr double kGpuInstructionRate = 1.6e13;
constexpr double kGpuThreadInstructionRate = 9e8;
constexpr double kGpuThreadCycleRate = 4.4e8; // For chains of dependent instructions, which the CPU's cycles show.
constexpr double kGpuCacheBandwidth = 12e12;
constexpr double kGpuMemoryBandwidth = 3.9e12;
constexpr double kGpuThreadBandwidth = 2.8e8;
constexpr double kGpuScatteredBytes = 60;           // A sector of its own, and a turn of its own in the cache.
constexpr double kGpuScatteredSeconds = 10e-9;      // That a thread waits for each: in the cache,
constexpr double kGpuScatteredMissSeconds = 190e-9; // and beyond it.
constexpr double kGpuCacheBytes = 20e6;
constexpr double kGpuAtomicSeconds = 45e-12;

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

double cpuSeconds(const Features& f, const Speeds::Device& speed) {
    const double threads = std::clamp(f.workItems, 1.0, f.cpuThreads);
    const double each = std::ceil(f.workItems / threads);
    const double arithmetic = each * cyclesOf(f) / kCyclesPerSecond;
    const double cache = each * (f.memoryBytes / kNearCacheBandwidth + f.cpuScattered * kScatteredSeconds);
    const double uncached = beyond(kFarCacheBytes, f);
    const double bytes =
        std::min(f.workItems * (f.memoryBytes + f.cpuScattered * kCpuScatteredBytes), f.memoryTx + f.memoryRx);
    const double streaming =
        bytes * (beyond(threads * kNearCacheBytes, f) * (1 - uncached) / (threads * kFarCacheBandwidth) +
                 uncached / std::min(threads * kCoreMemoryBandwidth, kMemoryBandwidth));
    const double misses = each * f.cpuScattered * uncached * kScatteredMissSeconds;
    const double atomics = f.workItems * f.atomics * kCpuAtomicSeconds / std::sqrt(threads);
    return (kForkSeconds + kForkSecondsPerThread * f.cpuThreads) / speed.start + atomics / speed.memory +
           overlapped(
               {overlapped({arithmetic, cache}) / speed.arithmetic, overlapped({streaming, misses}) / speed.memory});
}

double gpuSeconds(const Features& f, const Speeds::Device& speed) {
    const double each = f.workItems / std::max({f.deviceItems, f.workItems, 1.0});
    const double traffic = f.workItems * f.memoryBytes;
    const double arithmetic =
        overlapped({f.workItems * f.instructions / kGpuInstructionRate,
                    each * f.instructions / kGpuThreadInstructionRate, each * cyclesOf(f) / kGpuThreadCycleRate});
    const double waits = f.scattered * (kGpuScatteredSeconds + beyond(kGpuCacheBytes, f) * kGpuScatteredMissSeconds);
    const double memory = overlapped({each * f.memoryBytes / kGpuThreadBandwidth, each * waits,
                                      (traffic + f.workItems * f.scattered * kGpuScatteredBytes) / kGpuCacheBandwidth,
                                      std::min(traffic, f.memoryTx + f.memoryRx) / kGpuMemoryBandwidth});
    return kGpuLaunchSeconds / speed.start + f.workItems * f.atomics * kGpuAtomicSeconds / speed.memory +
           overlapped({arithmetic / speed.arithmetic, memory / speed.memory});
}

} // namespace

Prediction roofline(const Features& features, const Speeds& speeds) noexcept {
    return {cpuSeconds(features, speeds.cpu), gpuSeconds(features, speeds.gpu)};
}

} // namespace aira
