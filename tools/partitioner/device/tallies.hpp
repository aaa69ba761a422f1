#pragma once

#include "device/variant.hpp"

/// Atomic additions to a small array, as in a histogram, queue up at a few addresses. A block of threads can instead
/// keep tallies of its own in shared memory, and add those to the array as it ends. The tallies are a cache keyed by
/// address, so the array's bounds need not be known: an addition that finds its place taken goes to the array.
namespace aira {

/// A variant with tallies, if `from` adds atomically to arrays that it uses for nothing else.
std::optional<Variant> tally(Kernel& kernel, const Variant& from);

/// Once addresses are the device's. Returns the skeleton's aira_tally_kind, if `item` has any tallies.
std::optional<int> lowerTallies(llvm::Function& item);

} // namespace aira
