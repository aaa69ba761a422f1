#pragma once

#include "plan/loop_nest.hpp"

namespace aira {

/// Lists what one iteration takes from the code round it: the stub's own loop bounds, the user's variables with their
/// data-sharing attributes, the lengths of variable-length arrays, and `this`.
Verdict findCaptures(const PlannerContext& context, const LoopNest& nest, Site& site);

} // namespace aira
