#include "predictor/roofline.hpp"

#include <algorithm>

namespace aira {
namespace {

// Trained models hold corrections to these rates: changing one needs a new model format version.
constexpr double kCpuForkSeconds = 4e-6;
constexpr double kCoreInstructionRate = 6e9;
constexpr double kCoreCacheBandwidth = 25e9;
constexpr double kCoreMemoryBandwidth = 8e9;
constexpr double kMemoryBandwidth = 80e9;
constexpr double kCacheBytesPerCore = 2e6;

constexpr double kGpuLaunchSeconds = 8e-6;
constexpr double kGpuInstructionRate = 1.2e13;
constexpr double kGpuThreadInstructionRate = 2e8;
constexpr double kGpuCacheBandwidth = 8e12;
constexpr double kGpuMemoryBandwidth = 2e12;
constexpr double kGpuThreadBandwidth = 1e8;
constexpr double kScatteredAccessBytes = 96; // A sector of its own, and a turn of its own in the cache.

double cpuSeconds(const Features& f, const Speeds::Device& speed) {
    const double threads = std::clamp(f.workItems, 1.0, f.cpuThreads);
    const double traffic = f.workItems * f.memoryBytes;
    const double arithmetic = f.workItems * f.instructions / (threads * kCoreInstructionRate);
    const double cache = traffic / (threads * kCoreCacheBandwidth);
    const double uncached = std::max(0.0, std::min(traffic, f.memoryTx + f.memoryRx) - threads * kCacheBytesPerCore);
    const double memory = uncached / std::min(threads * kCoreMemoryBandwidth, kMemoryBandwidth);
    return kCpuForkSeconds / speed.start +
           std::max(std::max(arithmetic, cache) / speed.arithmetic, memory / speed.memory);
}

double gpuSeconds(const Features& f, const Speeds::Device& speed) {
    const double threads = std::max({f.deviceItems, f.workItems, 1.0});
    const double traffic = f.workItems * f.memoryBytes;
    const double arithmetic =
        f.workItems * f.instructions / std::min(threads * kGpuThreadInstructionRate, kGpuInstructionRate);
    const double latency = traffic / (threads * kGpuThreadBandwidth);
    const double cache = (traffic + f.workItems * f.scattered * kScatteredAccessBytes) / kGpuCacheBandwidth;
    const double memory = std::min(traffic, f.memoryTx + f.memoryRx) / kGpuMemoryBandwidth;
    return kGpuLaunchSeconds / speed.start +
           std::max(arithmetic / speed.arithmetic, std::max({latency, cache, memory}) / speed.memory);
}

} // namespace

Prediction roofline(const Features& features, const Speeds& speeds) noexcept {
    return {cpuSeconds(features, speeds.cpu), gpuSeconds(features, speeds.gpu)};
}

} // namespace aira
