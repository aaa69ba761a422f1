/// What moves, and when. That the values are right is mostly the oracle's business.
#include "rig.hpp"

#include "memory/closed_pages.hpp"
#include "memory/heap/heap.hpp"
#include "memory/manager.hpp"

#include <gtest/gtest.h>

#include <sys/mman.h>
#include <sysexits.h>

#include <utility>

namespace aira::memory::testing {
namespace {

class Coherence : public ::testing::Test {
protected:
    static constexpr std::size_t kBytes = 400'000;

    void SetUp() override {
        startRig();
        ASSERT_TRUE(Locked()->backing.evictEverything().ok());
        bytesUploaded = bytesDownloaded = 0;
    }

    static std::uint8_t* zeroed(std::size_t bytes) { return static_cast<std::uint8_t*>(heap::allocateZeroed(bytes)); }

    std::uint8_t* a_ = zeroed(kBytes);
    std::uint8_t* b_ = zeroed(kBytes);
};

using CoherenceDeathTest = Coherence;

TEST_F(Coherence, ASecondLaunchMovesNothingAndFindsItsFootprintCached) {
    EXPECT_GE(traffic(*mixFootprint(a_, b_, kBytes)).toDevice, 2 * kBytes);
    EXPECT_GE(mix(a_, b_, kBytes).bytesToDevice, 2 * kBytes);
    const LaunchResult second = mix(a_, b_, kBytes);
    EXPECT_EQ(second.bytesToDevice + second.bytesToHost, 0);
    const FootprintPtr footprint = mixFootprint(a_, b_, kBytes);
    EXPECT_EQ(mixFootprint(a_, b_, kBytes), footprint);
    EXPECT_EQ(traffic(*footprint).toDevice, 0);
    EXPECT_NEAR(traffic(*footprint).toHost, kBytes, 2 * kPageBytes);
}

TEST_F(Coherence, AHostWriteCostsOnePageEachWay) {
    mix(a_, b_, kBytes);
    a_[kBytes / 2] += 10;
    EXPECT_EQ(bytesDownloaded, kPageBytes);
    EXPECT_EQ(mix(a_, b_, kBytes).bytesToDevice, kPageBytes);
    EXPECT_EQ(a_[kBytes / 2], 34);
}

TEST_F(Coherence, WhatIsOverwrittenIsNotUploaded) {
    EXPECT_LE(fill(a_, kBytes, 5).bytesToDevice, 2 * kPageBytes);
    EXPECT_EQ(a_[256 * 1000], 5);
}

TEST_F(Coherence, FreeingAndGrowingFetchNothing) {
    mix(a_, b_, kBytes);
    mix(b_, a_, kBytes);
    heap::release(b_);
    EXPECT_EQ(heap::reallocate(a_, 10 * kBytes), a_);
    EXPECT_EQ(bytesDownloaded, 0);
    EXPECT_EQ(a_[kBytes - 1], 1);
}

/// Frees and allocates a temporary until it is recycled.
std::uint8_t* recycledAfterUse(const std::uint8_t* source, std::size_t bytes) {
    auto* temporary = static_cast<std::uint8_t*>(heap::allocate(bytes));
    for (int step = 0; step < 2; ++step) {
        mix(temporary, source, bytes);
        heap::release(temporary);
        temporary = static_cast<std::uint8_t*>(heap::allocate(bytes));
    }
    return temporary;
}

TEST_F(Coherence, ATemporaryOfEachStepStaysOnTheDevice) {
    std::uint8_t* temporary = recycledAfterUse(b_, kBytes);
    const FootprintPtr footprint = mixFootprint(temporary, b_, kBytes);
    EXPECT_EQ(mix(temporary, b_, kBytes).bytesToDevice, 0);
    heap::release(temporary);
    ASSERT_EQ(heap::allocate(kBytes), temporary);
    EXPECT_EQ(mixFootprint(temporary, b_, kBytes), footprint);
    EXPECT_EQ(fill(temporary, kBytes, 5).bytesToDevice, 0);
    EXPECT_EQ(bytesDownloaded, 0);
    EXPECT_EQ(temporary[256 * 1000], 5);
}

TEST_F(Coherence, ARecycledTemporaryThatTheHostFillsIsNotFetched) {
    std::uint8_t* temporary = recycledAfterUse(b_, kBytes);
    std::fill_n(temporary, kBytes, 2);
    EXPECT_EQ(bytesDownloaded, 0);
    mix(temporary, b_, kBytes);
    EXPECT_EQ(std::count(temporary, temporary + kBytes, 7), kBytes);
}

TEST_F(CoherenceDeathTest, ARetiredTemporaryCannotBeFreedAgain) {
    std::uint8_t* temporary = recycledAfterUse(b_, kBytes);
    mix(temporary, b_, kBytes);
    heap::release(temporary);
    EXPECT_DEATH(heap::release(temporary), "double free");
}

TEST_F(Coherence, UnprotectedMemoryIsUploadedOnlyWhereItChanged) {
    std::vector<std::uint8_t> foreign(kBytes);
    mix(a_, foreign.data(), kBytes);
    foreign[1234] = 7;
    EXPECT_EQ(mix(a_, foreign.data(), kBytes).bytesToDevice, 1);
    EXPECT_EQ(a_[1234], 11);
}

TEST_F(Coherence, ALaunchReturnsEarlyOnlyWhereFailingWouldEndTheProgramAnyway) {
    mix(a_, b_, kBytes);
    EXPECT_FALSE(flags.launchesPending);
    mix(a_, b_, kBytes);
    EXPECT_TRUE(flags.launchesPending);
    finishLaunches();
    EXPECT_FALSE(flags.launchesPending);
}

TEST_F(Coherence, ARehearsalReportsWritesAndLeavesNone) {
    mix(a_, b_, kBytes);
    const LaunchResult result = mix(a_, b_, kBytes, {.rehearsal = true});
    ASSERT_EQ(result.writes.size(), 1);
    EXPECT_EQ(result.writes[0].address, addressOf(a_));
    EXPECT_EQ(result.writes[0].before, std::vector(kBytes, std::byte{1}));
    EXPECT_EQ(result.writes[0].after, std::vector(kBytes, std::byte{4}));
    EXPECT_EQ(a_[9], 1);
}

TEST_F(Coherence, TooMuchDataIsRefusedBeforeAnythingMoves) {
    std::uint8_t* large = zeroed(4 * kMiB);
    EXPECT_EQ(fill(large, 4 * kMiB, 1).outcome, LaunchOutcome::Refused);
    EXPECT_EQ(bytesUploaded, 0);
}

TEST_F(Coherence, OverlapIsJudgedByWhatPointersMean) {
    EXPECT_TRUE(groupsAreDisjoint(*mixFootprint(a_, a_ + 100, 100)));
    EXPECT_FALSE(groupsAreDisjoint(*mixFootprint(a_, a_ + 99, 100)));
    EXPECT_FALSE(groupsAreDisjoint(*mixFootprint(a_, a_ + 100, 100, false)));
    std::uint8_t* first = zeroed(800);
    std::uint8_t* second = zeroed(800);
    EXPECT_TRUE(groupsAreDisjoint(*mixFootprint(first, second, 800, false)));
    EXPECT_FALSE(groupsAreDisjoint(*mixFootprint(second - 20, second, 800, false)));
}

TEST_F(Coherence, ARangeThatIsFarTooLargeIsCutToItsObject) {
    EXPECT_EQ(summary(*mixFootprint(a_, a_ - 8, std::size_t{1} << 40)).bytes, kBytes);
}

TEST_F(Coherence, ATableIsReadAgainOnlyWhenItChanges) {
    constexpr std::size_t kRows = 1000;
    auto** rows = reinterpret_cast<std::uint8_t**>(zeroed(kRows * sizeof(void*)));
    std::generate_n(rows, kRows, [] { return zeroed(300); });
    incrementRows(rows, kRows, 300);
    const FootprintPtr footprint = rowsFootprint(rows, kRows, 300);
    incrementRows(rows, kRows, 300);
    EXPECT_EQ(rowsFootprint(rows, kRows, 300), footprint);
    EXPECT_EQ(bytesDownloaded, 0);
    rows[kRows / 2] = a_;
    incrementRows(rows, kRows, 300);
    EXPECT_EQ(a_[299], 1);
}

TEST_F(Coherence, ALongTableIsReadOnceWhateverIsFreedAndAgainWhenItChanges) {
    constexpr std::size_t kLength = 20;
    constexpr std::size_t kRows = kBytes / kLength;
    auto** rows = reinterpret_cast<std::uint8_t**>(zeroed(kRows * sizeof(void*)));
    for (std::size_t row = 0; row < kRows; ++row)
        rows[row] = a_ + row * 7919 % kRows * kLength;
    incrementRows(rows, kRows, kLength);
    const FootprintPtr before = rowsFootprint(rows, kRows, kLength);
    EXPECT_EQ(summary(*before).bytesWritten, kBytes);

    std::uint8_t* other = zeroed(kBytes);
    mix(other, b_, kBytes);
    heap::release(other);
    // With its pages closed, a table cannot have been read again.
    const Range table = Range::clamped(addressOf(static_cast<void*>(rows)), kRows * sizeof(void*)).inward();
    mprotect(pointerTo(table.begin), table.size(), PROT_NONE);
    EXPECT_NE(rowsFootprint(rows, kRows, kLength), before);
    mprotect(pointerTo(table.begin), table.size(), PROT_READ);

    std::uint8_t* replaced = std::exchange(rows[kRows / 2], b_);
    incrementRows(rows, kRows, kLength);
    EXPECT_EQ(b_[kLength - 1], 1);
    EXPECT_EQ(*replaced, 1);
    EXPECT_EQ(std::count(a_, a_ + kBytes, 2), kBytes - kLength);
}

TEST_F(Coherence, ATableAmongItsRowsIsNotFetchedForAnotherKernel) {
    constexpr std::size_t kRows = 40;
    constexpr std::size_t kLength = kRows * sizeof(void*);
    std::uint8_t* before = zeroed(kLength);
    auto** rows = reinterpret_cast<std::uint8_t**>(zeroed(kLength));
    std::generate_n(rows, kRows, [] { return zeroed(kLength); });
    rows[0] = before;
    incrementRows(rows, kRows - 1, kLength);
    incrementRows(rows + 1, kRows - 1, kLength - 1);
    EXPECT_EQ(bytesDownloaded, 0);
    rows[1] = a_;
    incrementRows(rows + 1, 2, kLength);
    EXPECT_EQ(a_[0], 1);
    EXPECT_EQ(before[0], 1);
    EXPECT_EQ(rows[2][0], 3);
    EXPECT_EQ(rows[kRows - 1][0], 1);
}

TEST_F(Coherence, ATableOnPagesThatAKernelWroteComesHomeInAFewPieces) {
    constexpr std::size_t kRows = kBytes / sizeof(void*);
    std::uint8_t* row = zeroed(300);
    std::fill_n(reinterpret_cast<std::uint8_t**>(b_), kRows, row);
    std::for_each_n(b_, kBytes, [](std::uint8_t& byte) { --byte; });
    mix(a_, b_, kBytes);
    downloads = 0;
    auto** rows = reinterpret_cast<std::uint8_t**>(a_);
    rowsFootprint(rows, kRows, 300);
    EXPECT_LE(downloads, kBytes / kPageBytes / 8);
    EXPECT_EQ(rows[kRows - 1], row);
}

TEST_F(Coherence, APointerThatLedNowhereIsFollowedOnceSomethingIsThere) {
    auto** rows = reinterpret_cast<std::uint8_t**>(zeroed(8));
    rows[0] = a_;
    heap::release(a_);
    rowsFootprint(rows, 1, kBytes);
    ASSERT_EQ(zeroed(kBytes), rows[0]);
    incrementRows(rows, 1, kBytes);
    EXPECT_EQ(rows[0][kBytes - 1], 1);
}

TEST_F(Coherence, LoadsAreSafeAndSeeKernelsWrites) {
    EXPECT_FALSE(load(0, 4));
    EXPECT_FALSE(load(0x1234'5678'9000, 8));
    EXPECT_FALSE(load(UINTPTR_MAX - 2, 8));
    for (const int first : {0xff, 3}) {
        fill(a_, kBytes, first);
        EXPECT_EQ(load(addressOf(a_), 1), static_cast<std::int8_t>(first));
    }
}

TEST_F(CoherenceDeathTest, ALostDeviceStopsTheProgramOnlyIfItHeldTheOnlyCopy) {
    const auto lose = [] { Locked()->check({DeviceStatus::Code::Lost, "it fell off the bus"}); };
    mix(a_, b_, kBytes);
    EXPECT_EXIT((mix(a_, b_, kBytes), lose()), ::testing::ExitedWithCode(EX_SOFTWARE), "only copy.*fell off the bus");
    const auto carryOn = [&] {
        lose(); // the fork has brought everything home
        const LaunchResult result = mix(a_, b_, kBytes);
        _exit(result.reason == "it fell off the bus" && ++a_[0] == 2 ? 0 : 1);
    };
    EXPECT_EXIT(carryOn(), ::testing::ExitedWithCode(0), "");
}

TEST(ClosedPages, AreFilledWhateverTheirSizeAndHoweverManyMappingsTheySpan) {
    for (const std::size_t bytes : {2 * kPageBytes, kMiB}) {
        for (const bool split : {false, true}) {
            void* memory = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            if (split)
                madvise(memory, bytes / 2, MADV_DONTDUMP);
            ASSERT_TRUE(fillClosedPages(Range::clamped(addressOf(memory), bytes), PROT_NONE, [&](std::byte* contents) {
                EXPECT_NE(contents, memory);
                std::fill_n(contents, bytes, std::byte{7});
            }));
            mprotect(memory, bytes, PROT_READ);
            EXPECT_EQ(std::ranges::count(std::span(static_cast<char*>(memory), bytes), 7), bytes);
            munmap(memory, bytes);
        }
    }
}

} // namespace
} // namespace aira::memory::testing
