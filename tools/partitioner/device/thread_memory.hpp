#pragma once

#include "device/kernel.hpp"

/// Memory that belongs to a CPU thread: `scratch[omp_get_thread_num()]`, a buffer that each thread allocated, an array
/// that is firstprivate or threadprivate.
///
/// A thread's iterations run one after another, so they may pass values through such memory without a race. On a
/// device they run at once. Two uses survive that. Memory that iterations only accumulate into is updated atomically.
/// Memory that each iteration writes before it reads becomes the device thread's own; since that can seldom be
/// proved, the iteration keeps track of what it has written, and gives up if it reads anything else.
///
/// omp_get_thread_num() is the thread that a static schedule gives the iteration, so partial sums end up where the
/// CPU would have put them.
namespace aira {

Verdict lowerThreadMemory(Kernel& kernel);

} // namespace aira
