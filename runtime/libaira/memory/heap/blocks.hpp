/// Large allocations, each on pages of its own.
///
/// A block lies in a *cell* of addresses. Most cells are wide, with unmapped gaps on both sides at least as large as
/// the block: a pointer that has been moved off the block still shows which one it belongs to, and `realloc` can grow
/// the block where it is, even while it is on a device. Since the kernel limits the number of mappings, a program with
/// very many modest blocks gets tight cells, which touch.
#pragma once

#include "memory/heap/arena.hpp"

namespace aira::memory::heap {

/// Null if there is no memory. `alignment` is a power of two.
void* allocateBlock(std::size_t size, std::size_t alignment, bool zeroed);
void releaseBlock(Address begin);
/// Null if there is no memory, and then the block is as it was.
void* resizeBlock(Address begin, std::size_t size);

/// The bytes that the program asked for, of the block whose cell holds `address`; empty if there is none.
Range blockAround(Address address);

struct WatchedBlock {
    Range bytes;
    Range cell;
};

/// The first block whose cell ends after `address`, if that cell begins before `limit`; else its `bytes` are empty.
/// From now on, its release is announced.
WatchedBlock watchBlock(Address address, Address limit);

/// Gives the system back most of the memory of freed blocks.
void purgeBlocks();

void lockBlocks();
void unlockBlocks();

} // namespace aira::memory::heap
