#pragma once

#include "dispatch/expressions.hpp"

namespace aira {

/// About how many pointers must be followed to learn what a launch reaches. It reads one entry of each table, which
/// stands for the others.
double countRows(std::span<const aira_access> accesses, const Values& values, const ExpressionInputs& inputs);

} // namespace aira
