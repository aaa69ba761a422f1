#include "memory/heap/thread_cache.hpp"

#include "memory/heap/blocks.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <mutex>
#include <new>

namespace aira::memory::heap {
namespace {

/// How many bytes of each size a thread may hold.
constexpr std::size_t kCachedBytes = 16 * kKiB;
constexpr unsigned kCachedClasses = classFor(kCachedBytes - 1) + 1;

struct CacheStorage {
    ThreadCache cache;
    std::array<std::array<Slot, ThreadCache::kMaxSlots>, kCachedClasses> stacks;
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
    for (unsigned sizeClass = 0; sizeClass < kCachedClasses; ++sizeClass) {
        returnSlots(std::span(cache->stacks[sizeClass]).first(cache->levels[sizeClass].count));
        cache->levels[sizeClass].count = 0;
    }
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
    auto* storage = new (memory) CacheStorage; // leaves the stacks untouched
    ThreadCache& cache = storage->cache;
    cache.stacks = storage->stacks.data();
    cache.shard = registry.created++ % kShardCount;
    for (unsigned sizeClass = 0; sizeClass < kCachedClasses; ++sizeClass)
        cache.levels[sizeClass].capacity =
            std::min(ThreadCache::kMaxSlots, kSizeClasses[sizeClass].slotAt(kCachedBytes));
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
    ThreadCache::Level& level = cache.levels[sizeClass];
    std::array<Slot, ThreadCache::kMaxSlots> slots;
    const std::size_t zoneBytes = slabZoneBytes.load(std::memory_order_relaxed);
    const std::size_t count = takeSlots(cache.shard, sizeClass, std::span(slots).first(level.capacity / 2 + 1));
    if (slabZoneBytes.load(std::memory_order_relaxed) != zoneBytes)
        purgeBlocks();
    if (count == 0)
        return nullptr;
    // In reverse, so that successive allocations ascend.
    for (std::size_t i = count - 1; i > 0; --i)
        cache.stacks[sizeClass][level.count++] = slots[i];
    return handOut(slots[0], sizeClass, size);
}

void returnSlotSlowly(unsigned sizeClass, Slot slot) {
    ThreadCache& cache = ownCache();
    ThreadCache::Level& level = cache.levels[sizeClass];
    if (level.capacity == 0)
        return returnSlots({&slot, 1});
    const std::span stack = std::span(cache.stacks[sizeClass]).first(level.count);
    const std::size_t oldest = (stack.size() + 1) / 2;
    returnSlots(stack.first(oldest));
    std::ranges::copy(stack.subspan(oldest), stack.begin());
    level.count -= oldest;
    cache.stacks[sizeClass][level.count++] = slot;
}

void lockThreadCaches() {
    registry.mutex.lock();
}

void unlockThreadCaches() {
    registry.mutex.unlock();
}

} // namespace aira::memory::heap
