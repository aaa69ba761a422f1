#pragma once

#include "kernel/source_text.hpp"
#include "kernel/syntax_index.hpp"
#include "plan/site.hpp"

#include <clang/Basic/SourceManager.h>

namespace aira {

/// Where the user sees `location`; line 0 if nowhere.
inline Location locate(const clang::SourceManager& sources, clang::SourceLocation location) {
    const clang::PresumedLoc place = sources.getPresumedLoc(sources.getExpansionLoc(location));
    return place.isValid() ? Location{place.getFilename(), place.getLine(), place.getColumn()} : Location{};
}

/// What every analysis of one directive works with.
struct PlannerContext {
    const SyntaxIndex& index;
    SourceText& text;
    const clang::OMPExecutableDirective& directive;
    const clang::OMPExecutableDirective* region; ///< The `parallel` round a team loop; null if none, or combined.

    [[nodiscard]] Location locate(clang::SourceLocation location) const {
        return aira::locate(index.context().getSourceManager(), location);
    }

    [[nodiscard]] Obstacle obstacle(Cause cause, std::string subject, clang::SourceLocation location) const {
        return {cause, std::move(subject), locate(location), {}};
    }

    [[nodiscard]] bool isTeamLoop() const { return !clang::isOpenMPParallelDirective(directive.getDirectiveKind()); }
};

} // namespace aira
