#pragma once

#include "kernel/source_text.hpp"
#include "plan/component_plan.hpp"
#include "plan/site.hpp"

namespace aira {

/// What the source of one translation unit says about its regions.
struct SourcePlan {
    std::vector<Site> sites;           ///< In source order.
    std::vector<TextSpan> airaPragmas; ///< The host compiler must not see these.
    std::vector<StaticLocal> staticLocals;
    std::vector<StackArray> stackArrays;
    std::vector<TimeLoop> timeLoops;
    std::vector<ComponentPlan> components;
    std::string errors; ///< Diagnostics for wrong pragmas.
};

/// Plans every `parallel` construct and worksharing loop in the user's files. `unit` makes their ids unique.
SourcePlan planSites(const ParsedSource& parsed, SourceText& text, const std::string& unit, bool withVersions);

} // namespace aira
