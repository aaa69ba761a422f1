#pragma once

#include "plan/planner_context.hpp"

namespace aira {

/// Whether every thread merges its value in the same way at `use`, so that it does not matter which has how much.
/// `total += mine * weight[thread]`, `if (mine > best) winner = thread` and `if (thread > 0) total += mine` do not.
/// `factors` are what the value is scaled by.
bool mergesAlikeInAllThreads(const PlannerContext& context, const clang::DeclRefExpr* use,
                             llvm::ArrayRef<const clang::Stmt*> factors);

} // namespace aira
