#pragma once

#include "device/kernel.hpp"

/// Loops whose threads each go on to use a result of their own, as in `partial[omp_get_thread_num()] = sum`.
///
/// Such a loop cannot be run as if thread 0 had all of it. Instead libaira launches each thread's share of a static
/// schedule by itself, with that thread's variables. If a late share is refused, the CPU must be able to run the whole
/// loop again, so the kernel may write nothing but its results.
namespace aira {

/// If `kernel.shareObstacle` is set, makes the body take any range of iterations, or returns that obstacle.
Verdict launchByShares(Kernel& kernel);

/// The second half of the check, once the footprint is known.
Verdict checkSharesOnlyRead(const Kernel& kernel);

} // namespace aira
