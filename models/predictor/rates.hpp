#pragma once

#include <array>
#include <string_view>

namespace aira {

/// What the roofline estimate knows of a machine. Training fits them; these values are for a typical server and
/// data-centre GPU. A model that names none holds corrections to these, so changing one needs a new model format.
struct Rates {
    double forkSeconds = 1.4e-6;
    double forkSecondsPerThread = 0.22e-6;
    double cyclesPerSecond = 2.9e9;
    double nearCacheBandwidth = 75e9; ///< These four are for one core.
    double nearCacheBytes = 0.6e6;
    double farCacheBandwidth = 14e9;
    double coreMemoryBandwidth = 12e9;
    double farCacheBytes = 21e6;
    double memoryBandwidth = 90e9;
    double cpuScatteredBytes = 30;        ///< Wasted, of a cache line.
    double scatteredSeconds = 0.4e-9;     ///< In the cache,
    double scatteredMissSeconds = 1.2e-9; ///< and beyond it, where misses overlap.
    double cpuAtomicSeconds = 10e-9;

    double gpuLaunchSeconds = 16e-6;
    double gpuInstructionRate = 1.6e13;
    double gpuThreadInstructionRate = 9e8;
    double gpuThreadCycleRate = 4.4e8; ///< For chains of dependent instructions, which the CPU's cycles show.
    double gpuCacheBandwidth = 12e12;
    double gpuMemoryBandwidth = 3.9e12;
    double gpuThreadBandwidth = 2.8e8;
    double gpuScatteredBytes = 60;           ///< A sector of its own, and a turn of its own in the cache.
    double gpuScatteredSeconds = 10e-9;      ///< That a thread waits for each: in the cache,
    double gpuScatteredMissSeconds = 190e-9; ///< and beyond it.
    double gpuCacheBytes = 20e6;
    double gpuAtomicSeconds = 45e-12;
};

struct RateField {
    std::string_view name; ///< As in model files.
    double Rates::* member;
};

inline constexpr std::array<RateField, 25> kRateFields{{
    {"fork_seconds", &Rates::forkSeconds},
    {"fork_seconds_per_thread", &Rates::forkSecondsPerThread},
    {"cycles_per_second", &Rates::cyclesPerSecond},
    {"near_cache_bandwidth", &Rates::nearCacheBandwidth},
    {"near_cache_bytes", &Rates::nearCacheBytes},
    {"far_cache_bandwidth", &Rates::farCacheBandwidth},
    {"core_memory_bandwidth", &Rates::coreMemoryBandwidth},
    {"far_cache_bytes", &Rates::farCacheBytes},
    {"memory_bandwidth", &Rates::memoryBandwidth},
    {"cpu_scattered_bytes", &Rates::cpuScatteredBytes},
    {"scattered_seconds", &Rates::scatteredSeconds},
    {"scattered_miss_seconds", &Rates::scatteredMissSeconds},
    {"cpu_atomic_seconds", &Rates::cpuAtomicSeconds},
    {"gpu_launch_seconds", &Rates::gpuLaunchSeconds},
    {"gpu_instruction_rate", &Rates::gpuInstructionRate},
    {"gpu_thread_instruction_rate", &Rates::gpuThreadInstructionRate},
    {"gpu_thread_cycle_rate", &Rates::gpuThreadCycleRate},
    {"gpu_cache_bandwidth", &Rates::gpuCacheBandwidth},
    {"gpu_memory_bandwidth", &Rates::gpuMemoryBandwidth},
    {"gpu_thread_bandwidth", &Rates::gpuThreadBandwidth},
    {"gpu_scattered_bytes", &Rates::gpuScatteredBytes},
    {"gpu_scattered_seconds", &Rates::gpuScatteredSeconds},
    {"gpu_scattered_miss_seconds", &Rates::gpuScatteredMissSeconds},
    {"gpu_cache_bytes", &Rates::gpuCacheBytes},
    {"gpu_atomic_seconds", &Rates::gpuAtomicSeconds},
}};

} // namespace aira
