#pragma once

#include "device/kernel.hpp"

namespace aira {

llvm::SmallPtrSet<const llvm::Instruction*, 32> instructionsInCriticals(llvm::Function& function);

void eraseCriticalCalls(llvm::Function& function);

/// Replaces critical sections by atomic updates, or else by transactions. A plain lock would make a device's threads
/// run one at a time.
Verdict lowerCriticals(Kernel& kernel);

} // namespace aira
