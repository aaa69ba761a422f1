#pragma once

#include "device/variant.hpp"

namespace aira {

/// Gives each item a group of neighbouring threads, its lanes, where that reads memory better than one thread would.
///
/// The lanes share the trips of the parallel inner loops, and add up their totals afterwards. All of them run the code
/// between those loops, and one does its writing. This serves what cannot be a dimension: dot products, sparse rows,
/// and loops whose results the rest of the iteration needs.
void shareAmongLanes(Kernel& kernel, Variant& variant);

/// A variant of `from` for launches with too few iterations to fill a GPU. Its lanes share inner loops that one thread
/// would read as well as they do, but alone. Empty unless those hold nearly all of the work.
std::optional<Variant> widen(Kernel& kernel, const Variant& from);

} // namespace aira
