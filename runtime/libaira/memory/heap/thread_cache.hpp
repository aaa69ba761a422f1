/// A few free slots of each size for each thread, so that most calls of `malloc` and `free` take no lock.
#pragma once

#include "memory/callers.hpp"
#include "memory/heap/slabs.hpp"

namespace aira::memory::heap {

struct ThreadCache {
    static constexpr std::size_t kMaxSlots = 32;

    /// How many bytes of each size a thread may hold.
    static constexpr std::size_t kBytes = 16 * kKiB;

    /// Free slots of one size. All null for sizes that are not cached.
    struct Stack {
        Slot* top = nullptr;
        Slot* bottom = nullptr;
        Slot* limit = nullptr;
        std::size_t slotBytes = 0;
    };

    std::array<Stack, kClassCount> stacks{};
    unsigned shard = 0;
    ThreadCache* nextIdle = nullptr;
};

/// Stands in before a thread first allocates, and after it has ended. It is always both empty and full.
inline constinit ThreadCache noCache;
AIRA_THREAD_LOCAL inline ThreadCache* threadCache = &noCache;

void* takeSlotSlowly(unsigned sizeClass, std::size_t size);
void returnSlotSlowly(unsigned sizeClass, Slot slot);

inline void* handOut(Slot slot, std::size_t slotBytes, std::size_t size) {
    slot.record->store(slotBytes - size, std::memory_order_relaxed);
    return pointerTo(slot.address);
}

/// Null if this thread has none at hand.
inline void* takeCachedSlot(unsigned sizeClass, std::size_t size) {
    ThreadCache::Stack& stack = threadCache->stacks[sizeClass];
    if (stack.top == stack.bottom) [[unlikely]]
        return nullptr;
    return handOut(*--stack.top, stack.slotBytes, size);
}

/// Null if there is no memory.
inline void* takeSlot(unsigned sizeClass, std::size_t size) {
    void* memory = takeCachedSlot(sizeClass, size);
    return memory != nullptr ? memory : takeSlotSlowly(sizeClass, size);
}

/// For sizes too large to cache. Each has few allocations, so a hole in a slightly larger class is better than new
/// memory. Null if there is no memory.
void* takeSlotOrHole(std::size_t size);

inline void returnSlot(unsigned sizeClass, Slot slot) {
    slot.record->store(kSlotFree, std::memory_order_relaxed);
    ThreadCache::Stack& stack = threadCache->stacks[sizeClass];
    if (stack.top == stack.limit) [[unlikely]]
        return returnSlotSlowly(sizeClass, slot);
    *stack.top++ = slot;
}

void lockThreadCaches();
void unlockThreadCaches();

} // namespace aira::memory::heap
