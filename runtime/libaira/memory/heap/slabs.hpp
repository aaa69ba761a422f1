/// Small allocations: equal slots in slabs.
///
/// Nothing about a slot is stored in it or beside it, not even the free list. So `malloc` and `free` never touch a
/// page that may be on a device, and any address leads to its slot by arithmetic alone.
#pragma once

#include "memory/heap/arena.hpp"
#include "memory/heap/size_classes.hpp"

#include <atomic>
#include <optional>
#include <span>

namespace aira::memory::heap {

constexpr std::size_t kSlabBytes = 512 * kKiB;
/// Unused bytes before the first slot, where a pointer just before it can lie.
constexpr std::size_t kSlabLead = kPageBytes;

/// For a live slot, how many of its bytes the program did not ask for. Otherwise kSlotFree, plus the next free slot.
using SlotRecord = std::atomic<std::uint16_t>;
constexpr std::uint16_t kSlotFree = 0x8000;

struct Slab {
    static constexpr std::uint16_t kNoSlot = kSlotFree - 1;

    // Read without a lock.
    std::atomic<std::uint16_t> sizeClass;
    std::atomic<std::uint16_t> slotsSeen; ///< no later slot has been handed out; zero in an unused slab
    std::atomic<bool> watched;            ///< a lookup has seen it

    SizeClass shape; ///< `geometry()`, a load sooner, for whoever has one of its slots
    std::uint8_t shard;
    bool kept;              ///< empty, but left in its list and on a device
    std::uint16_t slotsOut; ///< live, or in a thread's cache
    std::uint16_t firstFree;
    std::uint32_t touchedBytes;
    Address begin;
    Slab* previous;
    Slab* next;

    std::array<SlotRecord, (kSlabBytes - kSlabLead) / 16> records;

    [[nodiscard]] const SizeClass& geometry() const { return kSizeClasses[sizeClass.load(std::memory_order_relaxed)]; }
};

struct Slot {
    Address address;
    SlotRecord* record;
};

/// How much of kSlabZone is mapped. It never shrinks.
inline std::atomic<std::size_t> slabZoneBytes = 0;

inline bool inSlabs(Address address) {
    return address - kSlabZone.begin < slabZoneBytes.load(std::memory_order_acquire);
}

inline Slab& slabAt(Address address) {
    return reinterpret_cast<Slab*>(kSlabRecordZone.begin)[(address - kSlabZone.begin) / kSlabBytes];
}

/// Threads spread over shards, each with a lock and slabs of its own.
constexpr unsigned kShardCount = 16;

/// Fills as much of `slots` as there is memory for, and returns how much.
std::size_t takeSlots(unsigned shard, unsigned sizeClass, std::span<Slot> slots);
/// A slot that has been used before, of the smallest class from `smallest` to `largest` that has one.
std::optional<Slot> takeHole(unsigned shard, unsigned smallest, unsigned largest);
void returnSlots(std::span<const Slot> slots);

/// Some of them may have been freed since.
std::size_t slotsHandedOut();

/// Gives the system back about this many bytes of unused slabs, if there are any.
void purgeSlabs(std::size_t bytes);

void lockSlabs();
void unlockSlabs();

} // namespace aira::memory::heap
