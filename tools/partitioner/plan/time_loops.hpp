#pragma once

#include "kernel/syntax_index.hpp"
#include "plan/site.hpp"

namespace aira {

/// Finds the serial loops that lead to an OpenMP directive of this file, and that end only when a counter reaches a
/// bound. Telling libaira of their progress lets it foresee the launches to come; nothing else depends on it.
std::vector<TimeLoop> findTimeLoops(const SyntaxIndex& index);

} // namespace aira
