#pragma once

#include <llvm/IR/Function.h>

/// Puts a GPU's own instructions and library in place of portable IR.
namespace aira {

/// Calls libdevice for what libm would compute. Returns whether there was anything.
bool callLibdevice(llvm::Function& function);

/// Makes one instruction of `sum + abs(a - b)`, where the difference cannot overflow.
void fuseAbsoluteDifferences(llvm::Function& function);

} // namespace aira
