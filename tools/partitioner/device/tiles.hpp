#pragma once

#include "device/variant.hpp"

namespace aira {

/// A variant in which each thread runs a tile of `from`'s items, if that promises to be faster for a large launch.
///
/// Two kinds of kernel gain. Where neighbouring items load the same values in an inner loop, as in a matrix product, a
/// tile holds them in registers. Where an item is only a few instructions, a tile shares the arithmetic that finds its
/// indices, and keeps enough loads in flight to use the memory's bandwidth.
std::optional<Variant> tile(Kernel& kernel, const Variant& from);

} // namespace aira
