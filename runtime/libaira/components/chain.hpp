#pragma once

#include <aira/component.h>

#include <span>

namespace aira::components {

/// Chooses sides for the calls together, and runs them; neighbours that are independent, at once. False if no variant
/// would take one.
bool runChain(std::span<const aira_step> steps);

} // namespace aira::components
