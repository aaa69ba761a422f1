#pragma once

#include "features/features.hpp"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/IR/Instruction.h>

namespace aira {

/// Counts what one call of `function` executes, each block weighted by its frequency. `cycl_comp` is not weighted:
/// it is the number of independent paths. Instructions for which `isIgnored` holds do not count.
Features countFeatures(const llvm::Function& function, const llvm::BlockFrequencyInfo& frequencies,
                       llvm::function_ref<bool(const llvm::Value*)> isIgnored);

/// Whether `instruction` is only a hint or a name for a value, and costs nothing when the program runs.
bool isFree(const llvm::Instruction& instruction);

double floatOperationsIn(const llvm::Instruction& instruction);

} // namespace aira
