#pragma once

#include "protocol/lease.hpp"

#include <chrono>
#include <string>
#include <vector>

namespace aira::airad {

/// Time since some fixed moment. The scheduler is told it, and reads no clock.
using Time = std::chrono::nanoseconds;

struct GpuDescription {
    protocol::GpuUuid uuid{};
    std::string name;
    std::uint64_t totalBytes = 0;
};

/// What there is to share out.
struct Machine {
    int cores = 1;
    std::vector<protocol::CpuMask> domains;
    std::vector<GpuDescription> gpus;
};

/// How much of it is taken.
struct Load {
    double foreignCores = 0;
    std::vector<std::uint64_t> freeGpuBytes; ///< A GPU that has no entry counts as empty.
};

/// What the whole machine has lately drawn.
struct Power {
    double watts = 0;
    double seconds = 0;
    bool measured = false; ///< No part of it is an estimate.
};

} // namespace aira::airad
