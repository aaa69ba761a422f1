#pragma once

#include "kernel/syntax_index.hpp"
#include "plan/obstacle.hpp"

namespace aira {

/// Finds calls such as `point(next(&seed), next(&seed))`, in which two arguments may change one variable.
///
/// The language leaves their order open. GCC goes right to left and Clang left to right, so a kernel that reaches
/// such a call would not give the host compiler's answer. Each obstacle is at the location of its call.
std::vector<Obstacle> findOrderDependence(const SyntaxIndex& index);

} // namespace aira
