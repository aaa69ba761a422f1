#include "memory/heap/heap.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <map>
#include <random>
#include <thread>

namespace aira::memory::heap {
namespace {

TEST(SizeClasses, FitWithAByteToSpareAndWasteLittle) {
    for (std::size_t size = 0; size < kSlotLimit; ++size) {
        const std::size_t slotBytes = kSizeClasses[classFor(size)].slotBytes;
        ASSERT_GT(slotBytes, size);
        ASSERT_LE(slotBytes, size + std::max<std::size_t>(16, size / 32));
    }
}

TEST(SizeClasses, DivideExactly) {
    for (const SizeClass& sizeClass : kSizeClasses) {
        for (std::size_t slot = 1; slot * sizeClass.slotBytes <= kSlabBytes; ++slot) {
            ASSERT_EQ(sizeClass.slotAt(slot * sizeClass.slotBytes), slot);
            ASSERT_EQ(sizeClass.slotAt(slot * sizeClass.slotBytes - 1), slot - 1);
        }
    }
}

TEST(Heap, AllocationsAreAlignedApartAndKnownByAnyOfTheirBytes) {
    std::mt19937 random(1);
    std::map<Address, std::size_t> live;
    const auto tag = [](Address begin) { return static_cast<std::byte>(begin >> 4); };
    for (int step = 0; step < 20'000; ++step) {
        const std::size_t size = 1 + random() % (std::size_t{2} << random() % 19);
        const std::size_t alignment = random() % 4 == 0 ? std::size_t{16} << random() % 11 : 16;
        void* memory = nullptr;
        if (live.size() > 1500) {
            const auto old = live.extract(std::next(live.begin(), random() % live.size()));
            ASSERT_EQ(pointerTo(old.key())[old.mapped() - 1], tag(old.key()));
            if (random() % 2 == 0) {
                release(pointerTo(old.key()));
                ASSERT_FALSE(allocationAt(old.key()));
                continue;
            }
            memory = reallocate(pointerTo(old.key()), size);
            ASSERT_EQ(*static_cast<std::byte*>(memory), tag(old.key()));
        } else {
            memory = allocateAligned(size, alignment);
            ASSERT_EQ(addressOf(memory) % alignment, 0);
        }
        const Range bytes = Range::clamped(addressOf(memory), size);
        ASSERT_EQ(allocationAt(bytes.begin + random() % size), bytes);
        ASSERT_FALSE(allocationAt(bytes.end));
        const auto next = live.lower_bound(bytes.begin);
        ASSERT_TRUE(next == live.end() || next->first > bytes.end);
        live[bytes.begin] = size;
        *pointerTo(bytes.begin) = *pointerTo(bytes.end - 1) = tag(bytes.begin);
    }
    for (const auto& [begin, size] : live)
        release(pointerTo(begin));
}

TEST(Heap, ReusedMemoryIsZeroedOnRequest) {
    for (const std::size_t size : {100, 50'000, 500'000}) {
        release(std::memset(allocate(size), 1, size));
        const std::span zeroed(static_cast<char*>(allocateZeroed(size)), size);
        EXPECT_EQ(std::ranges::count(zeroed, 0), size);
        release(zeroed.data());
    }
}

TEST(Heap, BlocksThatTradePagesKeepTheirContents) {
    std::mt19937 random(2);
    std::array<std::span<char>, 8> held;
    for (int step = 0; step < 200; ++step) {
        const std::size_t index = random() % held.size();
        if (std::span<char> old = held.at(index); !old.empty()) {
            for (std::size_t at = 0; at < old.size(); at += kPageBytes)
                ASSERT_EQ(old[at], index + 1);
            release(old.data());
        }
        const std::size_t size = kSlotLimit + random() % (3 * kMiB);
        held.at(index) = {static_cast<char*>(std::memset(allocate(size), index + 1, size)), size};
    }
    for (const std::span<char> block : held)
        release(block.data());
}

TEST(Heap, ABufferThatCreepsKnowsItsExactSize) {
    void* buffer = allocate(kSlotLimit);
    for (std::size_t size = kSlotLimit; size < 3 * kSlotLimit; size += size % 7 == 0 ? -90 : 1000) {
        buffer = reallocate(buffer, size);
        static_cast<char*>(buffer)[size - 1] = 1;
        ASSERT_EQ(allocationAt(addressOf(buffer)), Range::clamped(addressOf(buffer), size));
    }
    release(buffer);
}

TEST(Heap, MemoryFreedByAnotherThreadIsUsedAgain) {
    std::vector<void*> slots(100'000);
    std::size_t mappedAfterFirstRound = 0;
    for (int round = 0; round < 10; ++round) {
        std::thread([&] { std::ranges::generate(slots, [] { return allocate(100); }); }).join();
        std::thread([&] { std::ranges::for_each(slots, release); }).join();
        if (round == 0)
            mappedAfterFirstRound = slabZoneBytes;
    }
    EXPECT_EQ(slabZoneBytes, mappedAfterFirstRound);
}

TEST(Heap, CountsItsSmallObjects) {
    const std::size_t before = slotsHandedOut();
    std::vector<void*> nodes(before + 100000);
    std::ranges::generate(nodes, [] { return allocate(24); });
    EXPECT_GE(slotsHandedOut(), nodes.size());
    EXPECT_LT(slotsHandedOut(), before + nodes.size() + 1000);
    std::ranges::for_each(nodes, release);
}

TEST(Heap, RefusesImpossibleSizes) {
    EXPECT_EQ(allocate(SIZE_MAX), nullptr);
    EXPECT_EQ(allocateAligned(SIZE_MAX - 100, 4096), nullptr);
    void* block = allocate(kMiB);
    EXPECT_EQ(reallocate(block, SIZE_MAX / 2), nullptr);
    EXPECT_EQ(allocationAt(addressOf(block))->size(), kMiB);
}

TEST(HeapDeathTest, ReportsADoubleFree) {
    void* memory = allocate(10);
    release(memory);
    EXPECT_DEATH(release(memory), "double free");
}

} // namespace
} // namespace aira::memory::heap
