/// Fuses the steps of a stencil.
///
/// A time loop that sets one grid from another, and swaps them, is bound by memory: each step reads and writes every
/// cell for a few operations. So a block takes a tile into shared memory and runs several steps on it. The tiles
/// overlap, and each works out its neighbours' edges again instead of waiting for them.
///
/// The compiler sees one launch only. It proves that a cell depends on nothing in the first grid but cells at fixed
/// distances, perhaps clamped to the grid, and turns those loads into reads of the tile. Whether launches really go to
/// and fro is for runtime/libaira/device/fuser.hpp to see. library/sweep.h has the rest of the entry.
#pragma once

#include "device/variant.hpp"

namespace aira {

/// The variant of image.h's aira_sweep, which this fills in. Empty for a kernel that is no such stencil.
std::optional<Variant> fuseSweeps(Kernel& kernel, const Variant& from);

} // namespace aira
