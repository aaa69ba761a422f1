#include "memory/heap/thread_cache.hpp"

#include "memory/heap/blocks.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <mutex>
#include <new>
#include <utility>

namespace aira::memory::heap {
namespace {

constexpr unsigned kCachedClasses = classFor(ThreadCache::kBytes - 1) + 1;

struct CacheStorage {
    ThreadCache cache;
    std::array<std::array<Slot, ThreadCache::kMaxSlots>, kCachedClasses> slots;
};

struct CacheRegistry {
    std::mutex mutex;
    ThreadCache* idle = nullptr; ///< left by threads that have ended
    unsigned created = 0;
    pthread_key_t key = 0;
};

constinit CacheRegistry registry;
AIRA_THREAD_LOCAL bool cacheRequested = false;

void endThread(void* value) {
    auto* cache = static_cast<ThreadCache*>(value);
    threadCache = &noCache;
    for (ThreadCache::Stack& stack : cache->stacks)
        returnSlots({stack.bottom, std::exchange(stack.top, stack.bottom)});
    const std::lock_guard lock(registry.mutex);
    cache->nextIdle = registry.idle;
    registry.idle = cache;
}

ThreadCache* obtainCache() {
    const std::lock_guard lock(registry.mutex);
    if (ThreadCache* cache = registry.idle) {
        registry.idle = cache->nextIdle;
        return cache;
    }
    void* memory = mmap(nullptr, sizeof(CacheStorage), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || (registry.created == 0 && pthread_key_create(&registry.key, endThread) != 0))
        return nullptr;
    auto* storage = new (memory) CacheStorage; // leaves the slots untouched
    ThreadCache& cache = storage->cache;
    cache.shard = registry.created++ % kShardCount;
    for (unsigned sizeClass = 0; sizeClass < kCachedClasses; ++sizeClass) {
        const SizeClass& shape = kSizeClasses[sizeClass];
        Slot* bottom = storage->slots[sizeClass].data();
        const std::size_t capacity = std::min(ThreadCache::kMaxSlots, shape.slotAt(ThreadCache::kBytes));
        cache.stacks[sizeClass] = {bottom, bottom, bottom + capacity, shape.slotBytes};
    }
    return &cache;
}

ThreadCache& ownCache() {
    if (!cacheRequested) {
        cacheRequested = true;
        if (ThreadCache* cache = obtainCache()) {
            pthread_setspecific(registry.key, cache);
            threadCache = cache;
        }
    }
    return *threadCache;
}

} // namespace

void* takeSlotSlowly(unsigned sizeClass, std::size_t size) {
    ThreadCache& cache = ownCache();
    ThreadCache::Stack& stack = cache.stacks[sizeClass];
    std::array<Slot, ThreadCache::kMaxSlots> slots;
    const std::size_t zoneBytes = slabZoneBytes.load(std::memory_order_relaxed);
    const std::size_t count =
        takeSlots(cache.shard, sizeClass, std::span(slots).first((stack.limit - stack.top) / 2 + 1));
    if (slabZoneBytes.load(std::memory_order_relaxed) != zoneBytes)
        purgeBlocks();
    if (count == 0)
        return nullptr;
    // In reverse, so that successive allocations ascend.
    for (std::size_t i = count - 1; i > 0; --i)
        *stack.top++ = slots[i];
    return handOut(slots[0], kSizeClasses[sizeClass].slotBytes, size);
}

void* takeSlotOrHole(std::size_t size) {
    const unsigned sizeClass = classFor(size);
    const unsigned largest = classFor(std::min(size + size / 8, kSlotLimit - 1));
    if (const std::optional<Slot> hole = takeHole(ownCache().shard, sizeClass, largest))
        return handOut(*hole, slabAt(hole->address).shape.slotBytes, size);
    return takeSlotSlowly(sizeClass, size);
}

void returnSlotSlowly(unsigned sizeClass, Slot slot) {
    ThreadCache::Stack& stack = ownCache().stacks[sizeClass];
    if (stack.bottom == stack.limit)
        return returnSlots({&slot, 1});
    Slot* middle = stack.bottom + (stack.top - stack.bottom + 1) / 2;
    returnSlots({stack.bottom, middle});
    stack.top = std::copy(middle, stack.top, stack.bottom);
    *stack.top++ = slot;
}

void lockThreadCaches() {
    registry.mutex.lock();
}

void unlockThreadCaches() {
    registry.mutex.unlock();
}

} // namespace aira::memory::heap
