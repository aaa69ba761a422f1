#pragma once

#include "protocol/lease.hpp"

#include <atomic>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace aira::client {

/// The CPUs of a mask, such that those which share a core, then a last-level cache, then a package are neighbours.
std::vector<int> orderCpus(const protocol::CpuMask& mask, const std::string& folder = "/sys/devices/system/cpu");

/// `threads` of the ordered CPUs, among them `leader` if it is one. All zero if there is no choice to make.
protocol::CpuMask place(std::span<const int> order, int leader, int threads, protocol::Placement placement);

/// Lets a team's threads each take a CPU that no other has.
class CpuClaims {
public:
    /// False if it has been taken.
    bool take(int cpu);
    /// The first that is left of `allowed`, going round from `after`.
    std::optional<int> takeNext(int after, const protocol::CpuMask& allowed);

private:
    std::array<std::atomic<std::uint64_t>, std::tuple_size_v<protocol::CpuMask>> words_{};
};

} // namespace aira::client
