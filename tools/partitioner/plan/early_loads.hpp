#pragma once

#include "plan/planner_context.hpp"

namespace aira {

/// Finds, in the `simd` sums under `body`, the loads of pointers and integers that are the same in every trip.
///
/// GCC gives each lane its share of a reduction through an internal call, and moves nothing that could fault across it.
/// So it loads `rows[j]` anew for each `rows[j][k]`, and then gathers or does not vectorise at all.
std::vector<EarlyLoads> findEarlyLoads(const PlannerContext& context, const clang::Stmt* body);

} // namespace aira
