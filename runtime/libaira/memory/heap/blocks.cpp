#include "memory/heap/blocks.hpp"

#include "memory/callers.hpp"
#include "memory/deferred_signals.hpp"
#include "memory/heap/free_addresses.hpp"
#include "memory/heap/huge_pages.hpp"
#include "memory/heap/parked_pages.hpp"
#include "memory/heap/recycling.hpp"
#include "memory/heap/slabs.hpp"
#include "memory/layout.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

namespace aira::memory::heap {
namespace {

constexpr std::size_t kMinGap = 64 * kMiB;
/// Smaller blocks get wide cells only while there are few blocks, and no huge pages.
constexpr std::size_t kBigBlockBytes = 8 * kMiB;
constexpr std::size_t kFewBlocks = 128;
constexpr std::size_t kBlockAlignment = 256;

/// Freed blocks keep their pages for reuse, up to about the limit that libc sets itself. Such pages may raise the
/// program's peak only by the smaller amount.
constexpr std::size_t kMaxSpareBytes = 64 * kMiB;
constexpr std::size_t kMaxRiseInPeak = 16 * kMiB;
constexpr std::size_t kMaxSpares = 32;
/// Larger ones always come fresh from libc, so programs get away with counting on zeros.
constexpr std::size_t kLargestReused = kMaxSpareBytes / 2;

struct Block {
    Range cell;
    Range pages; ///< those that are mapped
    Range bytes;
    /// The end of `bytes` that the program has not asked for yet. A `realloc` that only uses these takes no lock.
    std::size_t headroom = 0;
    bool wide = false;
    bool watched = false;
    bool recurs = false;  ///< it follows one of its size that was watched
    bool retired = false; ///< see Recycling. It stays among the live ones, but its bytes do not count as asked for

    /// Where its pages would end if it had this size, with a byte to spare; nothing if the cell is too small.
    [[nodiscard]] std::optional<Address> pagesEndFor(std::size_t size) const {
        const Address end = roundUp(bytes.begin + size + 1, kPageBytes);
        if (wide ? end + kMinGap / 2 > cell.end : end > cell.end)
            return std::nullopt;
        return end;
    }
};

struct BlockTable {
    std::map<Address, Block> live;       ///< by the end of the cell
    std::vector<Block> spares;           ///< oldest first
    FreeAddresses addresses{kBlockZone}; ///< in no cell
    ParkedPages parked;
    Recycling recycling;
    std::size_t slabBytesAtRetiring = 0;
    unsigned created = 0;
    std::size_t askedBytes = 0; ///< by live blocks
    std::size_t peakAskedBytes = 0;
    std::size_t mappedBytes = 0; ///< for live blocks

    /// How many more unused bytes may be mapped, once a block of this size is added.
    [[nodiscard]] std::size_t allowance(std::size_t size) const {
        const std::size_t asked = askedBytes + size;
        const std::size_t limit = std::min(std::max(peakAskedBytes, asked) + kMaxRiseInPeak, asked + kMaxSpareBytes);
        return limit - std::min(limit, mappedBytes + size);
    }

    /// The same for retired blocks. Temporaries of different sizes take turns, so they need more.
    [[nodiscard]] std::size_t retiredAllowance(std::size_t size) const {
        const std::size_t asked = askedBytes + size;
        const std::size_t peak = std::max(peakAskedBytes, asked);
        return peak - asked + std::max(peak / 8, kMaxSpareBytes);
    }

    void noteAsked(std::size_t before, std::size_t after) {
        askedBytes += after - before;
        peakAskedBytes = std::max(peakAskedBytes, askedBytes);
    }
};

constinit std::mutex blockMutex;
constinit std::atomic<std::uint64_t> withdrawals = 0;

/// The block that this thread grew last. It is still there if none has been withdrawn since.
struct GrowingBlock {
    Block* block = nullptr;
    Address begin = 0;
    std::uint64_t withdrawals = 0;
};

AIRA_THREAD_LOCAL GrowingBlock growing;

/// Faults look blocks up, so a signal handler must not interrupt the lock's holder.
class BlockLock {
    DeferredSignals signals_;
    std::lock_guard<std::mutex> lock_{blockMutex};
};

/// With the lock held. Never destroyed, since programs free memory until their last moment.
BlockTable& blockTable() {
    static auto* const table = new BlockTable;
    return *table;
}

void destroy(const Block& block) {
    unmapPages(block.pages);
    blockTable().addresses.give(block.cell);
}

void trimSpares(std::size_t maxBytes) {
    std::vector<Block>& spares = blockTable().spares;
    std::size_t total = 0;
    for (const Block& spare : spares)
        total += spare.pages.size();
    while (total > maxBytes || spares.size() > kMaxSpares) {
        total -= spares.front().pages.size();
        destroy(spares.front());
        spares.erase(spares.begin());
    }
    blockTable().parked.trim(maxBytes - total);
}

/// With the lock held, for a block that is not entered yet.
void considerHugePages(const Block& block) {
    if (block.bytes.size() >= kBigBlockBytes)
        adviseHugePages(block.pages, blockTable().askedBytes + block.bytes.size());
}

/// Chooses a cell, and maps nothing.
std::optional<Block> placeBlock(std::size_t size, std::size_t alignment) {
    BlockTable& table = blockTable();
    Block block;
    std::size_t lead = alignment;
    if (size >= kBigBlockBytes || table.live.size() < kFewBlocks || alignment > kPageBytes) {
        const std::size_t gap = std::max(kMinGap, roundUp(size, kHugePageBytes));
        block.cell = table.addresses.take(3 * gap + kHugePageBytes + roundUp(size, kHugePageBytes), kHugePageBytes);
        block.wide = !block.cell.empty();
        block.pages.begin = block.cell.begin + gap;
        // Arrays that all began at the same offset in a huge page would compete for the same cache sets.
        const std::size_t stagger = (table.created++ * 19 + 1) % (size >= kBigBlockBytes ? 251 : 13) * kBlockAlignment;
        lead = roundDown(stagger, alignment);
    }
    if (!block.wide) {
        lead = alignment;
        if (alignment <= kPageBytes)
            block.cell = table.addresses.take(roundUp(lead + size + 1, kPageBytes), kPageBytes);
        block.pages.begin = block.cell.begin;
    }
    if (block.cell.empty())
        return std::nullopt;
    block.bytes = Range::clamped(block.pages.begin + lead, size);
    block.pages.end = roundUp(block.bytes.end + 1, kPageBytes);
    return block;
}

/// Takes the smallest freed block that has enough pages, or else the largest, and makes it this size.
std::optional<Block> reuseSpare(std::size_t size, std::size_t alignment) {
    std::vector<Block>& spares = blockTable().spares;
    const auto unfitness = [&](const Block& spare) {
        const std::optional<Address> end = spare.pagesEndFor(size);
        if (!end || spare.bytes.begin % alignment != 0)
            return SIZE_MAX;
        return *end <= spare.pages.end ? spare.pages.end - *end : kMaxSpareBytes + (*end - spare.pages.end);
    };
    const auto best = std::ranges::min_element(spares, {}, unfitness);
    // A block for huge pages is better made afresh than from a few small ones.
    if (best == spares.end() || unfitness(*best) > kMaxSpareBytes + kBigBlockBytes)
        return std::nullopt;
    Block block = *best;
    ParkedPages& parked = blockTable().parked;
    Address end = *block.pagesEndFor(size);
    // A buffer that is going to grow is best left its pages, as long as that leaves room to park others'.
    const std::size_t allowance = blockTable().allowance(size);
    if (end <= block.pages.end && block.pages.end - end + kMaxRiseInPeak / 2 <= allowance)
        end = block.pages.end;
    else if (block.wide)
        end = roundUp(end, ParkedPages::kChunkBytes);
    if (!parked.map({block.pages.end, end}))
        return std::nullopt;
    spares.erase(best);
    parked.park({end, block.pages.end});
    if (std::exchange(block.pages.end, end) != end)
        trimSpares(allowance);
    block.bytes.end = block.bytes.begin + size;
    block.headroom = 0;
    return block;
}

void* enter(const Block& block) {
    BlockTable& table = blockTable();
    table.live.emplace(block.cell.end, block);
    table.mappedBytes += block.pages.size();
    table.noteAsked(0, block.bytes.size());
    layout::noteNewObject();
    return pointerTo(block.bytes.begin);
}

/// With the lock held.
Block& blockAt(Address begin, bool retired = false) {
    auto& live = blockTable().live;
    const auto position = live.upper_bound(begin);
    if (position == live.end() || position->second.bytes.begin != begin || position->second.retired != retired)
        reportInvalidFree();
    return position->second;
}

/// The same, for a caller that is about to change it.
Block& changingBlockAt(Address begin, bool retired = false) {
    Block& block = blockAt(begin, retired);
    if (block.watched)
        layout::noteChange();
    return block;
}

Block withdraw(Address begin, bool retired = false) {
    const BlockLock lock;
    BlockTable& table = blockTable();
    const Block block = changingBlockAt(begin, retired);
    table.live.erase(block.cell.end);
    ++withdrawals;
    table.mappedBytes -= block.pages.size();
    table.noteAsked(retired ? 0 : block.bytes.size(), 0);
    return block;
}

void dispose(Block block) {
    const bool watched = std::exchange(block.watched, false);
    if (watched)
        announceRelease(block.pages, Contents::Dead);
    const BlockLock lock;
    if (watched)
        blockTable().recycling.noteRelease(block.bytes.size());
    block.recurs = block.retired = false;
    if (block.pages.size() > kLargestReused) {
        destroy(block);
    } else {
        blockTable().spares.push_back(block);
        trimSpares(kMaxSpareBytes);
    }
}

bool retire(Address begin) {
    std::optional<BlockLock> lock(std::in_place);
    Block& block = blockAt(begin);
    if (!block.recurs || !block.watched || block.headroom != 0)
        return false;
    const Range pages = block.pages;
    lock.reset();
    if (!offerToRetire(pages, pages.size() > kLargestReused))
        return false;
    lock.emplace();
    block.retired = true;
    blockTable().slabBytesAtRetiring = slabZoneBytes;
    blockTable().recycling.retire(block.bytes);
    blockTable().noteAsked(block.bytes.size(), 0);
    return true;
}

/// With the lock held.
void* recycle(std::size_t size, std::size_t alignment) {
    const std::optional<Address> begin = blockTable().recycling.take(size, alignment);
    if (!begin)
        return nullptr;
    blockAt(*begin, true).retired = false;
    blockTable().noteAsked(0, size);
    return pointerTo(*begin);
}

/// Lets go of the lock meanwhile, if there is anything to do.
void trimRetired(std::size_t maxBytes, std::optional<BlockLock>& lock) {
    while (const std::optional<Address> begin = blockTable().recycling.takeSurplus(maxBytes)) {
        lock.reset();
        dispose(withdraw(*begin, true));
        lock.emplace();
    }
}

/// The quickest way for a buffer that grows by small steps.
bool growIntoHeadroom(Address begin, std::size_t size) {
    if (growing.begin != begin || growing.withdrawals != withdrawals.load(std::memory_order_relaxed))
        return false;
    const std::atomic_ref headroom(growing.block->headroom);
    const std::size_t left = growing.block->bytes.size() - size; // wraps if there is too little
    if (left > headroom.load(std::memory_order_relaxed))
        return false;
    headroom.store(left, std::memory_order_relaxed);
    return true;
}

bool growWithinPages(Address begin, std::size_t size) {
    const BlockLock lock;
    Block& block = changingBlockAt(begin);
    if (size < block.bytes.size() - block.headroom || begin + size >= block.pages.end)
        return false;
    blockTable().noteAsked(block.bytes.size(), block.pages.end - 1 - begin);
    block.bytes.end = block.pages.end - 1;
    block.headroom = block.bytes.size() - size;
    growing = {&block, begin, withdrawals};
    return true;
}

/// Moves a withdrawn block's pages to a new cell without copying them.
bool relocate(Block& block, std::size_t size) {
    const BlockLock lock;
    std::optional<Block> moved = placeBlock(std::max(size, kBigBlockBytes), kHugePageBytes);
    if (!moved)
        return false;
    moved->bytes = Range::clamped(moved->pages.begin + (block.bytes.begin - block.pages.begin), size);
    moved->pages.end = roundUp(moved->bytes.end + 1, kPageBytes);
    // The claim makes sure that nobody else's mapping is replaced.
    const bool claimed = mapPages(moved->pages);
    if (!claimed || mremap(pointerTo(block.pages.begin), block.pages.size(), moved->pages.size(),
                           MREMAP_MAYMOVE | MREMAP_FIXED, pointerTo(moved->pages.begin)) == MAP_FAILED) {
        if (claimed)
            unmapPages(moved->pages);
        blockTable().addresses.give(moved->cell);
        return false;
    }
    blockTable().addresses.give(block.cell);
    block = *moved;
    return true;
}

bool resizeInPlace(Block& block, std::size_t size) {
    const std::optional<Address> end = block.pagesEndFor(size);
    if (!end)
        return false;
    if (*end > block.pages.end) {
        // Room for the next small steps, which then need no system call.
        const Address ample = block.pagesEndFor(size + std::min(size / 8, kMiB)).value_or(*end);
        if (!mapPages({block.pages.end, ample}))
            return false;
        block.pages.end = ample;
    } else if (size < block.bytes.size()) {
        if (block.watched)
            announceRelease({*end, block.pages.end}, Contents::Dead);
        unmapPages({*end, block.pages.end});
        block.pages.end = *end;
    }
    block.bytes.end = block.bytes.begin + size;
    return true;
}

} // namespace

void* allocateBlock(std::size_t size, std::size_t alignment, bool zeroed) {
    if (size > kBlockZone.size() || alignment > kHugePageBytes)
        return nullptr;
    alignment = std::max(alignment, kBlockAlignment);
    std::optional<BlockLock> lock(std::in_place);
    if (void* recycled = zeroed ? nullptr : recycle(size, alignment))
        return recycled;
    trimRetired(blockTable().retiredAllowance(size), lock);
    const bool recurs = !zeroed && blockTable().recycling.recurs(size);
    if (std::optional<Block> spare = reuseSpare(size, alignment)) {
        spare->recurs = recurs;
        void* memory = enter(*spare);
        lock.reset();
        return zeroed ? std::memset(memory, 0, size) : memory;
    }
    trimSpares(blockTable().allowance(size));
    std::optional<Block> block = placeBlock(size, alignment);
    if (!block)
        return nullptr;
    block->recurs = recurs;
    if (!mapPages(block->pages)) {
        blockTable().addresses.give(block->cell);
        trimRetired(0, lock); // for the caller's next try, with libc
        return nullptr;
    }
    if (!zeroed) // tables that are touched sparsely are mostly zeroed, so those wait until they meet a device
        considerHugePages(*block);
    void* memory = enter(*block);
    lock.reset();
    purgeSlabs(size);
    return memory;
}

void releaseBlock(Address begin) {
    const int savedErrno = errno;
    if (!retire(begin))
        dispose(withdraw(begin));
    errno = savedErrno;
}

void* resizeBlock(Address begin, std::size_t size) {
    if (size > kBlockZone.size())
        return nullptr;
    if (growIntoHeadroom(begin, size) || growWithinPages(begin, size))
        return pointerTo(begin);
    Block block = withdraw(begin);
    block.bytes.end -= std::exchange(block.headroom, 0);
    const std::size_t mappedBefore = block.pages.size();
    bool resized = resizeInPlace(block, size);
    if (!resized) {
        if (block.watched)
            announceRelease(block.pages, Contents::Needed);
        resized = relocate(block, size);
    }
    const BlockLock lock;
    if (block.pages.size() > mappedBefore)
        considerHugePages(block);
    void* memory = enter(block);
    return resized ? memory : nullptr;
}

Range blockAround(Address address) {
    const BlockLock lock;
    auto& live = blockTable().live;
    const auto position = live.upper_bound(address);
    if (position == live.end() || !position->second.cell.holds(address))
        return {};
    Block& block = position->second;
    return {block.bytes.begin, block.bytes.end - std::atomic_ref(block.headroom).load(std::memory_order_relaxed)};
}

WatchedBlock watchBlock(Address address, Address limit) {
    const BlockLock lock;
    auto& live = blockTable().live;
    const auto position = live.upper_bound(address);
    if (position == live.end() || !position->second.cell.holds(address))
        layout::noteHole();
    if (position == live.end() || position->second.cell.begin >= limit)
        return {};
    position->second.watched = true;
    return {position->second.bytes, position->second.cell};
}

void purgeBlocks() {
    std::optional<BlockLock> lock(std::in_place);
    const std::size_t allowance = blockTable().retiredAllowance(0);
    trimRetired(allowance - std::min(allowance, slabZoneBytes - blockTable().slabBytesAtRetiring), lock);
    trimSpares(kMaxRiseInPeak);
}

void lockBlocks() {
    blockMutex.lock();
}

void unlockBlocks() {
    blockMutex.unlock();
}

} // namespace aira::memory::heap
