#pragma once

#include "device/ranges.hpp"

namespace aira {

/// The bytes that a store is certain to write in a launch, if they leave no gap. Unknown where either is in doubt.
///
/// Ranges elsewhere are upper bounds, so a device must be sent even an array that it only writes, in case part of it is
/// left alone. That can be spared where a store runs in every trip of every loop round it, and each loop steps over
/// exactly what the loops inside it have covered. `counts` are the launch's iterations in each dimension.
Expression bytesFilled(Kernel& kernel, Ranges& ranges, llvm::StoreInst& store, llvm::ArrayRef<Expression> counts);

/// Positive in launches in which every iteration comes to `store`, which is in no loop.
Expression conditionToReach(Kernel& kernel, Ranges& ranges, llvm::StoreInst& store);

} // namespace aira
