#pragma once

#include "plan/planner_context.hpp"

/// What the threads of a team do with their own variables before and after a worksharing loop.
///
/// A device runs the loop for thread 0, with thread 0's variables. That is right only if the program cannot tell
/// which thread ran which iteration, and these are the questions that settle it.
namespace aira {

/// Whether each thread has its own `variable` before the loop starts.
bool isThreadPrivate(const PlannerContext& context, const clang::VarDecl* variable);

/// Whether nothing gives the thread-private `variable` a value outside worksharing loops.
bool startsEmpty(const PlannerContext& context, const clang::VarDecl* variable);

/// Whether the thread-private `variable` leads to memory that each thread allocated for itself.
bool ownsMemory(const PlannerContext& context, const clang::VarDecl* variable);

/// What the threads do, after the loop, with the thread-private `variable` and any memory that it owns.
/// Where they merge it, `merge` is the operator.
Afterwards fateInThreads(const PlannerContext& context, const clang::VarDecl* variable, std::string& merge);

/// The expression from which each thread computed `variable` out of its number, if that can be repeated in the loop.
const clang::Expr* derivationFromThreadNumber(const PlannerContext& context, const clang::VarDecl* variable);

} // namespace aira
