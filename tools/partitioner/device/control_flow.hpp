#pragma once

#include "device/pipeline.hpp"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

namespace aira {

/// Whether nothing but loops with no trips, or giving up, can make an iteration skip `block`.
bool runsInEveryIteration(llvm::BasicBlock* block, Pipeline& pipeline);

/// Everything that depends on some values.
struct Taint {
    llvm::SmallPtrSet<llvm::Value*, 32> values;      ///< Instructions that use one, and phis that a branch decides.
    llvm::SmallPtrSet<llvm::BasicBlock*, 16> blocks; ///< Those that a tainted branch decides to run.
};

/// Follows `sources` through operands and branches. It does not enter an instruction for which `stops` holds.
Taint spreadTaint(llvm::ArrayRef<llvm::Value*> sources, llvm::Function& function, Pipeline& pipeline,
                  llvm::function_ref<bool(const llvm::Instruction&)> stops = nullptr);

/// Whether `instruction` changes memory or the results; hints to the optimiser do not count.
bool hasEffect(const llvm::Instruction& instruction);

} // namespace aira
