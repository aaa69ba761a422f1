#include "memory/heap/heap.hpp"

#include <cstring>

namespace aira::memory::heap {

void* allocateZeroed(std::size_t size) {
    if (size >= kSlotLimit)
        return allocateBlock(size, 1, true);
    void* memory = allocate(size);
    return memory != nullptr ? std::memset(memory, 0, size) : nullptr;
}

void* allocateAligned(std::size_t size, std::size_t alignment) {
    if (size >= kSlotLimit || alignment > kSlabLead)
        return allocateBlock(std::max<std::size_t>(size, 1), alignment, false);
    // The class that just fits a multiple of the alignment has slots that are a multiple of it too.
    return takeSlot(classFor(roundUp(size + 1, alignment) - 1), size);
}

void* reallocate(void* memory, std::size_t size) {
    const Address address = addressOf(memory);
    std::size_t oldSize = 0;
    if (address < kSlabZone.end) {
        const Slot slot = liveSlotAt(address);
        const std::size_t slotBytes = slabAt(address).geometry().slotBytes;
        if (size < slotBytes && slotBytes - size <= std::min<std::size_t>(slotBytes / 4 + 16, kSlotFree - 1)) {
            slot.record->store(slotBytes - size, std::memory_order_relaxed);
            return memory;
        }
        oldSize = slotBytes - slot.record->load(std::memory_order_relaxed);
    } else {
        if (void* resized = size >= kSlotLimit ? resizeBlock(address, size) : nullptr)
            return resized;
        oldSize = blockAround(address).size();
    }

    // What has just grown a little is likely to do so again, so it gets room.
    const bool creeping = size > oldSize && size - oldSize < size / 8 && size < kSlotLimit;
    void* moved = creeping ? takeSlot(classFor(std::min(size + size / 8, kSlotLimit - 1)), size) : allocate(size);
    if (moved != nullptr) {
        std::memcpy(moved, memory, std::min(size, oldSize));
        release(memory);
    }
    return moved;
}

std::optional<Range> allocationAt(Address address) {
    Range bytes;
    if (inSlabs(address) && address % kSlabBytes >= kSlabLead) {
        const Slab& slab = slabAt(address);
        const SizeClass& geometry = slab.geometry();
        const std::size_t index = geometry.slotAt(address % kSlabBytes - kSlabLead);
        const std::uint16_t spare = index < slab.slotsSeen ? slab.records[index].load() : kSlotFree;
        if ((spare & kSlotFree) != 0)
            return std::nullopt;
        bytes.begin = roundDown(address, kSlabBytes) + kSlabLead + index * geometry.slotBytes;
        bytes.end = bytes.begin + geometry.slotBytes - spare;
    } else if (kBlockZone.holds(address)) {
        bytes = blockAround(address);
    }
    if (bytes.begin != 0 && (bytes.holds(address) || bytes.begin == address))
        return bytes;
    return std::nullopt;
}

void lockEverything() {
    lockThreadCaches();
    lockBlocks();
    lockSlabs();
}

void unlockEverything() {
    unlockSlabs();
    unlockBlocks();
    unlockThreadCaches();
}

} // namespace aira::memory::heap
