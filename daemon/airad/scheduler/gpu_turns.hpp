#pragma once

#include "aira/policy.hpp"
#include "scheduler/machine.hpp"

#include <map>
#include <optional>

namespace aira::airad {

/// Long enough to make the hand-over cheap, and short enough that nobody notices waiting for a few of them.
inline constexpr std::chrono::milliseconds kGpuSlice{20};

/// Whose turn it is on one GPU.
///
/// The driver time-slices processes coarsely, and a short launch that collides with another process waits for a whole
/// slice of it. One process at a time, for many launches in a row, is an order of magnitude faster.
class GpuTurns {
public:
    struct Contender {
        ClientId id = 0;
        std::uint32_t user = 0;
    };

    /// `contenders` want the GPU now. The turn passes when its slice ends or its holder stops wanting it: to the user
    /// who has waited longest, and to that user's client that has waited longest.
    void advance(std::span<const Contender> contenders, Time now);

    void forget(ClientId client) { clientServed_.erase(client); }

    [[nodiscard]] std::optional<ClientId> holder() const { return holder_; }

private:
    std::optional<ClientId> holder_;
    Time sliceEnds_{};
    std::uint64_t turns_ = 0;
    std::map<std::uint32_t, std::uint64_t> userServed_; ///< The number of each one's latest turn.
    std::map<ClientId, std::uint64_t> clientServed_;
};

} // namespace aira::airad
