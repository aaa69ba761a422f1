#pragma once

#include <llvm/IR/Module.h>

namespace aira {

/// Gives the branches of `to` the weights of those at the same place in the source in `from`.
///
/// Clang matches a profile to a function by its control flow, so only the untouched source can take one.
void copyBranchWeights(llvm::Module& from, llvm::Module& to);

} // namespace aira
