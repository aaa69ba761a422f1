#pragma once

#include "protocol/lease.hpp"

#include <vector>

namespace aira::airad {

/// Splits `usable` into groups of CPUs that share both a last-level cache and a memory node.
/// Empty if hwloc cannot tell. hwloc's own variables apply, such as HWLOC_SYNTHETIC.
std::vector<protocol::CpuMask> findDomains(const protocol::CpuMask& usable);

} // namespace aira::airad
