#pragma once

#include "device/kernel.hpp"

#include <llvm/ADT/SetVector.h>

namespace aira {

/// The values through which one operation accumulates into a starting value.
struct Accumulation {
    std::optional<Fold> fold; ///< Empty if the value only passes through.
    llvm::SmallSetVector<llvm::Value*, 8> chain;
    std::vector<llvm::Use*> ends;
};

/// Succeeds if nothing looks at `start`, or at a running total, on its way to the uses for which `isEnd` holds.
/// The result is then the same, rounding apart, if `start` is the identity and is folded in afterwards.
std::optional<Accumulation> matchAccumulation(llvm::Value* start, llvm::function_ref<bool(const llvm::Use&)> isEnd);

/// The minimum or maximum that `new predicate old ? new : old` keeps.
std::optional<Fold> foldOfPredicate(llvm::CmpInst::Predicate predicate);

llvm::Constant* identityOf(Fold fold, llvm::Type* type);

llvm::Value* createFold(llvm::IRBuilderBase& builder, Fold fold, llvm::Value* a, llvm::Value* b);

/// Whether a reduction clause with this operator combines by `fold`. A user's identifier matches none.
bool operatorMeans(llvm::StringRef reduction, Fold fold);

} // namespace aira
