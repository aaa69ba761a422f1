#include "memory/heap/slabs.hpp"

#include "memory/layout.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <mutex>
#include <utility>

namespace aira::memory::heap {
namespace {

constexpr std::size_t kSlabsPerMapping = 8;
/// Unused slabs keep their pages up to this total, so that a program which frees and rebuilds takes no page faults.
constexpr std::size_t kMaxIdleBytes = 256 * kMiB;
/// So many may stay on a device although they are empty, for the next step's temporaries.
constexpr int kMostKept = 64;

struct alignas(64) Shard {
    std::mutex mutex;
    std::array<Slab*, kClassCount> withRoom{};
};

struct SlabPool {
    std::mutex mutex;
    Slab* idle = nullptr; ///< unused, with their pages
    Slab* blank = nullptr;
    std::size_t idleBytes = 0;
    std::size_t created = 0;
};

constinit std::array<Shard, kShardCount> shards;
constinit SlabPool pool;
constinit std::atomic<int> slabsKept = 0;

void pushFront(Slab*& list, Slab& slab) {
    slab.previous = nullptr;
    slab.next = list;
    if (list != nullptr)
        list->previous = &slab;
    list = &slab;
}

void unlink(Slab*& list, Slab& slab) {
    (slab.previous != nullptr ? slab.previous->next : list) = slab.next;
    if (slab.next != nullptr)
        slab.next->previous = slab.previous;
}

bool isFull(const Slab& slab) {
    return slab.slotsOut == slab.geometry().slotAt(kSlabBytes - kSlabLead);
}

void noteChangeIfWatched(Slab& slab) {
    if (slab.watched.load())
        layout::noteChange();
}

bool growSlabZone() {
    const auto recordsEnd = [](std::size_t slabs) {
        return roundUp(kSlabRecordZone.begin + slabs * sizeof(Slab), kPageBytes);
    };
    const std::size_t count = pool.created + kSlabsPerMapping;
    const Range pages{kSlabZone.begin + pool.created * kSlabBytes, kSlabZone.begin + count * kSlabBytes};
    if (!kSlabZone.covers(pages) || !mapPages(pages))
        return false;
    const Range records{recordsEnd(pool.created), recordsEnd(count)};
    if (!mapPages(records)) {
        unmapPages(pages);
        return false;
    }
    // Most slabs are mostly empty, so on a system that gives huge pages unasked they would waste memory.
    for (const Range range : {pages, records})
        madvise(pointerTo(range.begin), range.size(), MADV_NOHUGEPAGE);
    slabZoneBytes.store(count * kSlabBytes, std::memory_order_release);
    return true;
}

Slab* takeSlab() {
    const std::lock_guard lock(pool.mutex);
    Slab*& list = pool.idle != nullptr ? pool.idle : pool.blank;
    if (Slab* slab = list) {
        unlink(list, *slab);
        pool.idleBytes -= slab->touchedBytes;
        return slab;
    }
    const Address begin = kSlabZone.begin + pool.created * kSlabBytes;
    if (!inSlabs(begin) && !growSlabZone())
        return nullptr;
    ++pool.created;
    slabAt(begin).begin = begin;
    return &slabAt(begin);
}

/// With the pool's lock held.
void purgeIdle(std::size_t bytes) {
    const int savedErrno = errno;
    for (std::size_t purged = 0; purged < bytes && pool.idle != nullptr;) {
        Slab& slab = *pool.idle;
        unlink(pool.idle, slab);
        madvise(pointerTo(slab.begin), kSlabBytes, MADV_DONTNEED);
        const Range records = Range::clamped(addressOf(slab.records.data()), sizeof slab.records).inward();
        madvise(pointerTo(records.begin), records.size(), MADV_DONTNEED);
        purged += slab.touchedBytes;
        pool.idleBytes -= slab.touchedBytes;
        slab.touchedBytes = 0;
        pushFront(pool.blank, slab);
    }
    errno = savedErrno;
}

/// This and `retire` take a slab that has no slot out and is in no list.
bool keepOnDevice(Slab& slab) {
    const Range slots = Range::clamped(slab.begin + kSlabLead, std::size_t{slab.slotsSeen} * slab.geometry().slotBytes);
    if (!slab.watched.load() || slabsKept >= kMostKept || !offerToRetire(slots.outward(), false))
        return false;
    const std::lock_guard lock(shards[slab.shard].mutex);
    ++slabsKept;
    slab.kept = true;
    pushFront(shards[slab.shard].withRoom[slab.sizeClass.load(std::memory_order_relaxed)], slab);
    return true;
}

void retire(Slab& slab) {
    const std::uint32_t usedBytes = slab.slotsSeen.exchange(0) * slab.geometry().slotBytes;
    if (slab.watched.load() && slab.watched.exchange(false)) {
        layout::noteChange();
        announceRelease({slab.begin, slab.begin + kSlabBytes}, Contents::Dead);
    }
    const std::lock_guard lock(pool.mutex);
    slab.touchedBytes = std::max(slab.touchedBytes, usedBytes);
    pushFront(pool.idle, slab);
    pool.idleBytes += slab.touchedBytes;
    if (pool.idleBytes > kMaxIdleBytes)
        purgeIdle(1);
}

/// Takes slots from one slab until it is full or `slots` is.
std::size_t takeFrom(Slab& slab, std::span<Slot> slots) {
    const SizeClass& geometry = slab.geometry();
    const std::size_t count = std::min(slots.size(), geometry.slotAt(kSlabBytes - kSlabLead) - slab.slotsOut);
    const std::uint16_t seenBefore = slab.slotsSeen.load(std::memory_order_relaxed);
    std::uint16_t seen = seenBefore;
    for (Slot& slot : slots.first(count)) {
        std::uint16_t index = slab.firstFree;
        if (index != Slab::kNoSlot) {
            slab.firstFree = slab.records[index].load(std::memory_order_relaxed) & ~kSlotFree;
        } else {
            index = seen++;
            slab.records[index].store(kSlotFree, std::memory_order_relaxed);
        }
        slot = {slab.begin + kSlabLead + std::size_t{index} * geometry.slotBytes, &slab.records[index]};
    }
    slab.slotsOut += count;
    if (std::exchange(slab.kept, false))
        --slabsKept;
    if (seen != seenBefore) {
        slab.slotsSeen = seen;
        noteChangeIfWatched(slab);
    }
    return count;
}

} // namespace

std::size_t takeSlots(unsigned shard, unsigned sizeClass, std::span<Slot> slots) {
    const std::lock_guard lock(shards[shard].mutex);
    Slab*& list = shards[shard].withRoom[sizeClass];
    std::size_t taken = 0;
    while (taken < slots.size()) {
        if (list == nullptr) {
            Slab* fresh = taken == 0 ? takeSlab() : nullptr;
            if (fresh == nullptr)
                break;
            fresh->sizeClass.store(sizeClass, std::memory_order_relaxed);
            fresh->shape = kSizeClasses[sizeClass];
            fresh->shard = shard;
            fresh->firstFree = Slab::kNoSlot;
            pushFront(list, *fresh);
        }
        taken += takeFrom(*list, slots.subspan(taken));
        if (isFull(*list))
            unlink(list, *list);
    }
    return taken;
}

std::optional<Slot> takeHole(unsigned shard, unsigned smallest, unsigned largest) {
    const std::lock_guard lock(shards[shard].mutex);
    for (Slab*& list : std::span(shards[shard].withRoom).subspan(smallest, largest - smallest + 1)) {
        for (Slab* slab = list; slab != nullptr; slab = slab->next) {
            if (slab->firstFree == Slab::kNoSlot) // true of one slab at most, the newest
                continue;
            Slot slot{};
            takeFrom(*slab, {&slot, 1});
            if (isFull(*slab))
                unlink(list, *slab);
            return slot;
        }
    }
    return std::nullopt;
}

void returnSlots(std::span<const Slot> slots) {
    Slab* emptied = nullptr;
    for (auto slot = slots.begin(); slot != slots.end();) {
        const unsigned shard = slabAt(slot->address).shard;
        const std::lock_guard lock(shards[shard].mutex);
        for (; slot != slots.end() && slabAt(slot->address).shard == shard; ++slot) {
            Slab& slab = slabAt(slot->address);
            Slab*& list = shards[shard].withRoom[slab.sizeClass.load(std::memory_order_relaxed)];
            if (isFull(slab))
                pushFront(list, slab);
            slot->record->store(kSlotFree | slab.firstFree, std::memory_order_relaxed);
            slab.firstFree = slot->record - slab.records.data();
            if (--slab.slotsOut == 0) {
                unlink(list, slab);
                pushFront(emptied, slab);
            }
        }
    }
    while (Slab* slab = emptied) {
        unlink(emptied, *slab);
        if (!keepOnDevice(*slab))
            retire(*slab);
    }
}

std::size_t slotsHandedOut() {
    std::size_t slots = 0;
    for (Address slab = kSlabZone.begin; inSlabs(slab); slab += kSlabBytes)
        slots += slabAt(slab).slotsSeen.load(std::memory_order_relaxed);
    return slots;
}

void purgeSlabs(std::size_t bytes) {
    const std::lock_guard lock(pool.mutex);
    if (pool.idleBytes > 4 * kMiB)
        purgeIdle(bytes);
}

void lockSlabs() {
    for (Shard& shard : shards)
        shard.mutex.lock();
    pool.mutex.lock();
}

void unlockSlabs() {
    pool.mutex.unlock();
    for (Shard& shard : shards)
        shard.mutex.unlock();
}

} // namespace aira::memory::heap
