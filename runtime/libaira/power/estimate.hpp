/// What stands in for a sensor. These are round figures for a server's processor and a data-centre GPU.
#pragma once

namespace aira::power {

inline constexpr double kIdleWattsOfCore = 2;
inline constexpr double kBusyWattsOfCore = 7;
inline constexpr double kIdleWattsOfGpu = 75;
inline constexpr double kBusyWattsOfGpu = 350;

inline double estimateCpuWatts(int cores, double busy) {
    return kIdleWattsOfCore * cores + (kBusyWattsOfCore - kIdleWattsOfCore) * (busy < cores ? busy : cores);
}

} // namespace aira::power
