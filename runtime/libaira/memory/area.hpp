#pragma once

#include "memory/memory.hpp"
#include "memory/range.hpp"

namespace aira::memory {

/// Anything smaller costs less to copy than to protect, and is too often a path, a lock or some other thing that
/// the kernel of the operating system reads.
constexpr std::size_t kSmallestGuarded = 256;

/// A stretch of readable memory that holds whole objects: a block, a slab, a global, a mapping or a stack.
struct Area {
    Range bounds{};
    Range guardable{};           ///< the pages that can be protected for its sake
    ObjectId id = 0;             ///< zero if it is never resident
    std::uint32_t slotBytes = 0; ///< of a slab
    bool foreign = false;        ///< it can be unmapped without our knowledge, so it is read with care
    bool oneObject = false;
};

} // namespace aira::memory
