#pragma once

#include "kernel/syntax_index.hpp"

#include <optional>

namespace aira {

/// The worksharing loops that a `parallel` region can reach, if nothing else in it can tell how many threads it has:
/// between its loops, threads change only variables of their own, and only `master` and `single` do anything more.
std::optional<std::vector<const clang::OMPExecutableDirective*>>
loopsOfObliviousRegion(const clang::OMPExecutableDirective& region);

} // namespace aira
