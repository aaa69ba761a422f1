#pragma once

#include "plan/planner_context.hpp"

namespace aira {

/// How the stub can move the bounds of the outermost loop, so that the CPU runs only some of its iterations.
///
/// The bounds keep their text and their types, so that the host compiler has the same to say about them. Fails where
/// that cannot be done, or where the order of the parts would show.
std::optional<Division> planDivision(const PlannerContext& context, const LoopText& loop, clang::QualType counter,
                                     const clang::Expr* lower, const clang::Expr* upper);

} // namespace aira
