#pragma once

#include "device/kernel.hpp"

namespace aira {

/// Keeps in a register what an inner loop updates in only some of its trips, as in `if (j != i) force[i] += …`.
///
/// LLVM will not, since the store after the loop might be one that the program never makes, and so a race. But where
/// the iteration is sure to store there before or after the loop, no other iteration has any business with that place.
void keepTotalsInRegisters(Kernel& kernel, llvm::Function& body);

} // namespace aira
