#pragma once

#include "device/kernel.hpp"

namespace aira {

llvm::SmallPtrSet<const llvm::Instruction*, 32> instructionsInCriticals(llvm::Function& function);

void eraseCriticalCalls(llvm::Function& function);

/// Turns `store`, and the load of the same place that it folds a value into, into one atomic operation.
/// Changes nothing, and returns nothing, where the store is not such an update.
std::optional<Fold> makeUpdateAtomic(llvm::StoreInst* store);

/// Replaces critical sections by atomic updates. A lock would make a device's threads run one at a time.
Verdict lowerCriticals(Kernel& kernel);

} // namespace aira
