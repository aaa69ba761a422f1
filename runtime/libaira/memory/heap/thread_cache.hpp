/// A few free slots of each size for each thread, so that most calls of `malloc` and `free` take no lock.
#pragma once

#include "memory/callers.hpp"
#include "memory/heap/slabs.hpp"

namespace aira::memory::heap {

struct ThreadCache {
    static constexpr std::size_t kMaxSlots = 32;

    struct Level {
        std::uint32_t count = 0;
        std::uint32_t capacity = 0; ///< zero for sizes that are not cached
    };

    std::array<Level, kClassCount> levels{};
    std::array<Slot, kMaxSlots>* stacks = nullptr; ///< by size class
    unsigned shard = 0;
    ThreadCache* nextIdle = nullptr;
};

/// Stands in before a thread first allocates, and after it has ended. It is always both empty and full.
inline constinit ThreadCache noCache;
AIRA_THREAD_LOCAL inline ThreadCache* threadCache = &noCache;

void* takeSlotSlowly(unsigned sizeClass, std::size_t size);
void returnSlotSlowly(unsigned sizeClass, Slot slot);

inline void* handOut(Slot slot, unsigned sizeClass, std::size_t size) {
    slot.record->store(kSizeClasses[sizeClass].slotBytes - size, std::memory_order_relaxed);
    return pointerTo(slot.address);
}

/// Null if there is no memory.
inline void* takeSlot(unsigned sizeClass, std::size_t size) {
    ThreadCache& cache = *threadCache;
    ThreadCache::Level& level = cache.levels[sizeClass];
    if (level.count == 0) [[unlikely]]
        return takeSlotSlowly(sizeClass, size);
    return handOut(cache.stacks[sizeClass][--level.count], sizeClass, size);
}

inline void returnSlot(unsigned sizeClass, Slot slot) {
    slot.record->store(kSlotFree, std::memory_order_relaxed);
    ThreadCache& cache = *threadCache;
    ThreadCache::Level& level = cache.levels[sizeClass];
    if (level.count == level.capacity) [[unlikely]]
        return returnSlotSlowly(sizeClass, slot);
    cache.stacks[sizeClass][level.count++] = slot;
}

void lockThreadCaches();
void unlockThreadCaches();

} // namespace aira::memory::heap
