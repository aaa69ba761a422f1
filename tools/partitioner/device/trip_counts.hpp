#pragma once

#include "device/pipeline.hpp"

namespace aira {

/// Mends loops that LLVM has made uncountable. It ends `for (j = k; j < 1000; j++)` by testing the low half of a
/// widened counter, through a mask that its own analysis cannot see through.
void restoreTripCounts(llvm::Function& body, Pipeline& pipeline);

} // namespace aira
