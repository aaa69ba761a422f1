/// Pages that one block has no more use for, kept for another that grows.
///
/// Blocks lie far apart, so unlike libc we cannot give a freed block's tail to its neighbour. Moving the pages costs a
/// small part of what unmapping them and faulting in new ones does. They move in aligned chunks, which bounds the
/// number of mappings.
#pragma once

#include "memory/heap/arena.hpp"

namespace aira::memory::heap {

class ParkedPages {
public:
    static constexpr std::size_t kChunkBytes = 256 * kKiB;

    /// Unmaps `pages`, and keeps as many of them as there is room for.
    void park(Range pages);

    /// Maps `pages`, with any contents. False if there is no memory.
    bool map(Range pages);

    /// Gives the system back all but this much.
    void trim(std::size_t maxBytes);

    [[nodiscard]] std::size_t bytes() const { return end_ - kParkingZone.begin; }

private:
    Address end_ = kParkingZone.begin;
};

} // namespace aira::memory::heap
