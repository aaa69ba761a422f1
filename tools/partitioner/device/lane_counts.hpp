#pragma once

#include "device/expressions.hpp"

/// How many lanes an item gets in a launch of `items`, whose longest shared loop makes `trips`.
namespace aira {

/// Lanes cost more than they gather in loops of a few trips. Longer ones get a quarter of a warp, or a whole one.
/// Where there are too few items to fill a GPU with warps, they get up to a block.
Expression lanesToGather(Expressions& e, Expression items, Expression trips);

/// As many as the GPU has room for, with several trips each; 1 with fewer than kLeastTripsToFill. Where they scatter
/// what one thread gathered, a warp must still hold a few neighbouring items, which then read whole sectors.
Expression lanesToFill(Expressions& e, Expression items, Expression trips, bool scatters);
inline constexpr std::int64_t kLeastTripsToFill = 64;

} // namespace aira
