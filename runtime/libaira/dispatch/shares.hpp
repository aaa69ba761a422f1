#pragma once

#include "dispatch/offload.hpp"
#include "dispatch/team.hpp"

namespace aira {

/// Runs an AIRA_KERNEL_BY_SHARES: a launch for each thread's share of a static schedule, with that thread's variables.
/// They get their results only if every launch is Done. `others` are all the threads but thread 0.
memory::LaunchResult runByShares(Binding& binding, std::span<const Seat> seats, const void* stackFloor, bool timed);

} // namespace aira
