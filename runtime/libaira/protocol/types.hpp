/// The few plain types that programs, the daemon and the protocol between them all speak of.
#pragma once

#include <array>
#include <cstdint>

namespace aira::protocol {

/// Where a launch runs. The numbers are part of the protocol.
enum class Device : std::uint8_t { Cpu = 0, Gpu = 1, Emu = 2 };

/// Where a team's threads run, when there are more CPUs than threads.
enum class Placement : std::uint8_t {
    Free,  ///< Wherever the kernel puts them.
    Close, ///< On as few cores, caches and packages as possible.
    Spread ///< On as many.
};

/// Names a GPU in every process alike, which its ordinal does not. All zero stands for none.
using GpuUuid = std::array<std::uint8_t, 16>;

} // namespace aira::protocol
