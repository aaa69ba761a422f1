#pragma once

#include <llvm/IR/Function.h>

namespace aira {

/// Pins down what C leaves undefined but x86 programs rely on, so that neither the optimiser nor a GPU changes it:
/// signed overflow outside subscripts wraps, shift counts are masked, and a real that is too large for its integer
/// type does not saturate.
void matchHostArithmetic(llvm::Function& function);

/// Makes every atomic operation relaxed, with a fence on each side of those that asked for more.
void relaxAtomics(llvm::Function& function);

} // namespace aira
