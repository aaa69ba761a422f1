#pragma once

#include "device/origins.hpp"
#include "device/ranges.hpp"

namespace aira {

/// Fills in what one iteration of the original loop costs the CPU.
///
/// Counting instructions misses that by a factor of ten either way: the host compiler vectorises some loops, and others
/// wait for each trip's result. This is a guess at both, from the loop's shape and the user's flags. It only informs
/// placement.
void estimateHostCosts(Kernel& kernel, Origins& origins, Ranges& ranges);

} // namespace aira
