#pragma once

#include "plan/planner_context.hpp"

namespace aira {

/// Works out how a worksharing loop can be copied into functions that GCC compiles with other flags.
///
/// The functions are nested ones in C and lambdas in C++, so the loop's text stays in its own scope, with its own types
/// and macros. They take by value whatever they can, because the optimiser can do little with what is behind a pointer.
/// `site` must have no obstacle.
VersionPlan planVersions(const PlannerContext& context, const Site& site);

} // namespace aira
