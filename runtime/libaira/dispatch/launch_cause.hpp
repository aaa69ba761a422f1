#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace aira {

/// The kind of reason why a launch ran on the CPU. Tools go by this, so that reasons can be reworded freely.
enum class LaunchCause : std::uint8_t { Choice, Forced, NoGpu, WarmUp, OneThread, Obstacle };

/// As the trace has them. They are part of its format.
inline constexpr auto kLaunchCauses =
    std::to_array<std::string_view>({"choice", "forced", "no GPU", "warm-up", "one thread", "obstacle"});

} // namespace aira
