#pragma once

#include "device/kernel.hpp"

namespace aira {

/// Replaces what has a plain meaning on a device (omp_get_num_threads(), a `malloc` that the iteration frees), and
/// makes error paths give up. An error path is one that ends the program, throws, or prints under a condition.
void lowerHostCalls(Kernel& kernel);

/// Finds the first thing in the body that a device cannot do, or would do differently.
Verdict checkInstructions(Kernel& kernel);

/// Finds what `--aira-strict` forbids, in a body whose reductions and atomic operations are final.
Verdict checkRounding(const Kernel& kernel);

} // namespace aira
