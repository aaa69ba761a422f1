#pragma once

#include "protocol/lease.hpp"

#include <span>
#include <string>
#include <vector>

namespace aira::client {

/// The CPUs of a mask, such that those which share a core, then a last-level cache, then a package are neighbours.
std::vector<int> orderCpus(const protocol::CpuMask& mask, const std::string& folder = "/sys/devices/system/cpu");

/// `threads` of the ordered CPUs, among them `leader` if it is one. All zero if there is no choice to make.
protocol::CpuMask place(std::span<const int> order, int leader, int threads, protocol::Placement placement);

} // namespace aira::client
