#pragma once

#include "emit/text_edits.hpp"
#include "plan/component_plan.hpp"

namespace aira {

/// Offers each marked function and region to its variants first, and registers the variants, through aira/pragmas.h.
/// It must come before the stubs, which then stand inside.
void writeComponents(const std::vector<ComponentPlan>& plans, TextEdits& edits);

} // namespace aira
