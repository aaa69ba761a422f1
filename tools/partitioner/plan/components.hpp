#pragma once

#include "kernel/source_text.hpp"
#include "kernel/syntax_index.hpp"
#include "plan/component_plan.hpp"

namespace aira {

/// Plans what `#pragma aira component` and `variant` mark. Takes those pragmas off `pending`, and adds a diagnostic to
/// `errors` for each that is wrong. The expressions in them are not checked.
std::vector<ComponentPlan> planComponents(const ParsedSource& parsed, const SyntaxIndex& index, SourceText& text,
                                          std::vector<PragmaLine>& pending, std::string& errors);

} // namespace aira
