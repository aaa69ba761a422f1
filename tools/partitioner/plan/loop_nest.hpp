#pragma once

#include "plan/planner_context.hpp"

namespace aira {

/// The work that a directive shares out.
struct LoopNest {
    const clang::Stmt* body = nullptr;                 ///< One iteration; for `sections`, all the parts.
    std::vector<const clang::VarDecl*> counters;       ///< Of the loops that the device shares out.
    std::vector<const clang::VarDecl*> serialCounters; ///< Of collapsed loops that stay in the body.
};

/// Reads the canonical loops, or the sections, under the directive into `site` and `nest`.
///
/// A collapsed loop whose bounds depend on an outer counter stays in the body, which is always allowed.
Verdict readLoopNest(const PlannerContext& context, Site& site, LoopNest& nest);

/// Spells an expression that the stub evaluates ahead of the construct, which then evaluates it again.
Verdict spellRepeatable(const PlannerContext& context, const clang::Expr* expression, std::string& spelling);

} // namespace aira
