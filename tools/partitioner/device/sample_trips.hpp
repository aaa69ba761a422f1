#pragma once

#include "device/kernel.hpp"

#include <llvm/Analysis/LoopInfo.h>

namespace aira {

/// A guess at the trips of a loop that runs between two pointers which its iteration loads, as over one vector of a
/// vector. The launch reads those of its middle iteration. kUnknown for other loops.
Expression sampleTrips(Kernel& kernel, const llvm::Loop& loop);

} // namespace aira
