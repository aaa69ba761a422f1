/// The allocator behind the program's `malloc`.
///
/// libc's will not do for data that lives on a device: it keeps its bookkeeping between the allocations, where
/// protecting a page would hide it; it mixes the program's data with its own; and it cannot say which allocation an
/// address is in. Small allocations are slots (slabs.hpp) and large ones are blocks (blocks.hpp).
///
/// Every function that allocates returns null when it cannot, and then libc should be asked instead.
#pragma once

#include "memory/heap/blocks.hpp"
#include "memory/heap/thread_cache.hpp"

#include <optional>

namespace aira::memory::heap {

inline void* allocate(std::size_t size) {
    if (size < ThreadCache::kBytes) [[likely]]
        return takeSlot(classFor(size), size);
    return size < kSlotLimit ? takeSlotOrHole(size) : allocateBlock(size, 1, false);
}

/// The common case of `allocate`, which calls nothing. Null in every other.
inline void* allocateQuickly(std::size_t size) {
    return size < kLinearLimit ? takeCachedSlot(classFor(size), size) : nullptr;
}

void* allocateZeroed(std::size_t size);
/// `alignment` is a power of two.
void* allocateAligned(std::size_t size, std::size_t alignment);

inline bool isSlot(const void* memory) {
    return addressOf(memory) - kSlabZone.begin < kSlabZone.size();
}

inline bool owns(const void* memory) {
    return kArena.holds(addressOf(memory));
}

/// The slot that begins at an address, which must be live.
inline Slot liveSlotAt(Address address) {
    Slab& slab = slabAt(address);
    const SizeClass& geometry = slab.shape;
    const std::size_t offset = address % kSlabBytes - kSlabLead;
    const std::size_t index = geometry.slotAt(offset);
    if (index * geometry.slotBytes != offset || index >= slab.slotsSeen.load(std::memory_order_relaxed) ||
        (slab.records[index].load(std::memory_order_relaxed) & kSlotFree) != 0) [[unlikely]]
        reportInvalidFree();
    return {address, &slab.records[index]};
}

/// This and `reallocate` take only what the heap owns.
inline void release(void* memory) {
    const Address address = addressOf(memory);
    if (isSlot(memory)) [[likely]]
        returnSlot(slabAt(address).sizeClass.load(std::memory_order_relaxed), liveSlotAt(address));
    else
        releaseBlock(address);
}

void* reallocate(void* memory, std::size_t size);

/// The live allocation that holds an address or begins at it.
std::optional<Range> allocationAt(Address address);

/// Around a fork, so that the child inherits no lock that is held.
void lockEverything();
void unlockEverything();

} // namespace aira::memory::heap
