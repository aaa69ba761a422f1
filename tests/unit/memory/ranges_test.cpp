#include "memory/fault_windows.hpp"
#include "memory/range_map.hpp"
#include "memory/revisits.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace aira::memory {
namespace {

using Bits = std::bitset<64>;

Ranges rangesOf(Bits bits) {
    Ranges ranges;
    for (Address address = 0; address < bits.size(); ++address)
        append(ranges, {address, address + (bits[address] ? 1 : 0)});
    return ranges;
}

TEST(Ranges, AgreeWithSetsOfBits) {
    std::mt19937_64 random(1);
    for (int round = 0; round < 2000; ++round) {
        const Bits a = random();
        const Bits b = random();
        ASSERT_EQ(unite(rangesOf(a), rangesOf(b)), rangesOf(a | b));
        ASSERT_EQ(intersect(rangesOf(a), rangesOf(b)), rangesOf(a & b));
        ASSERT_EQ(subtract(rangesOf(a), rangesOf(b)), rangesOf(a & ~b));
    }
}

TEST(RangeMap, KeepsTheFewestRuns) {
    std::mt19937 random(1);
    RangeMap<int> map;
    std::array<Bits, 2> expected;
    for (int step = 0; step < 5000; ++step) {
        const Range range = Range::clamped(random() % 50, random() % 14);
        const int value = static_cast<int>(random() % 3);
        value == 2 ? map.erase(range) : map.assign(range, value);
        for (Address address = range.begin; address < range.end; ++address) {
            expected[0][address] = value == 0;
            expected[1][address] = value == 1;
        }
        ASSERT_EQ(map.within({kEverywhere}, 0), rangesOf(expected[0]));
        ASSERT_EQ(map.within({kEverywhere}, 1), rangesOf(expected[1]));
        ASSERT_EQ(map.runCount(), rangesOf(expected[0]).size() + rangesOf(expected[1]).size());
    }
}

int faultsToWalk(FaultWindows& windows, Range object, std::int64_t stride) {
    windows.reset();
    RangeSet home;
    int faults = 0;
    for (Address address = stride > 0 ? object.begin : object.end - 1; object.holds(address); address += stride) {
        if (home.find(address) != nullptr)
            continue;
        const Range window = windows.choose(address, object);
        EXPECT_TRUE(window.holds(address) && object.covers(window));
        home.assign(window, true);
        ++faults;
    }
    return faults;
}

TEST(FaultWindows, AWalkOverAGibibyteTakesFewFaults) {
    const Range object = Range::clamped(4096 * kMiB, 1024 * kMiB);
    FaultWindows windows;
    EXPECT_LT(faultsToWalk(windows, object, 4096), 30);
    EXPECT_LT(faultsToWalk(windows, object, -4096), 30);
    EXPECT_LT(faultsToWalk(windows, object, 80'000), 80);
}

TEST(FaultWindows, ARepeatedWalkDownAColumnIsExpectedUntilItStops) {
    const Range rows = Range::clamped(4096 * kMiB, 512 * kKiB);
    FaultWindows windows;
    EXPECT_GT(faultsToWalk(windows, rows, 16'000), 5);
    EXPECT_LE(faultsToWalk(windows, rows, 16'000), 4);
    Range second;
    for (int launch = 0; launch < 10; ++launch) {
        windows.reset();
        windows.choose(rows.begin, rows);
        second = windows.choose(rows.begin + kPageBytes, rows);
    }
    EXPECT_EQ(second.size(), 2 * kPageBytes);
}

TEST(Revisits, AGuessIsTrimmedToWhatTheVisitsNeedAndGivenUpWhenTheyGrow) {
    const Range object = Range::clamped(4096 * kMiB, 64 * kMiB);
    Revisits revisits;
    int faults = 0;
    int visits = 0;
    const auto fetchedFor = [&](std::size_t needed) {
        Address reached = object.begin;
        for (faults = 0; reached < object.begin + needed; ++faults) {
            const Range window = Range::clamped(reached, 200 * kKiB);
            reached = revisits.fault(1, reached, object, window, true).value_or(Revisits::Guess{window}).pages.end;
        }
        if (++visits == 3) // Only once, and far away.
            revisits.fault(1, object.end - 1, object, {object.end - kPageBytes, object.end}, true);
        revisits.reset();
        return reached - object.begin;
    };
    EXPECT_EQ(fetchedFor(420 * kKiB), 600 * kKiB);
    for (int visit = 0; visit < 10; ++visit)
        fetchedFor(420 * kKiB);
    EXPECT_LT(fetchedFor(420 * kKiB), 470 * kKiB);
    EXPECT_EQ(faults, 1);
    for (int visit = 0; visit < 3; ++visit)
        fetchedFor(800 * kKiB);
    EXPECT_EQ(faults, 1);
}

TEST(Revisits, AVisitThatNowAndThenNeedsOneMorePageKeepsItsGuess) {
    const Range object = Range::clamped(4096 * kMiB, 64 * kMiB);
    Revisits revisits;
    int faults = 0;
    for (int visit = 0; visit < 4000; ++visit) {
        const Address needed = object.begin + (visit % 32 == 31 ? 121 : 120) * kPageBytes;
        for (Address reached = object.begin; reached < needed; ++faults) {
            const Range usual =
                Range::clamped(reached, (reached - object.begin < 120 * kPageBytes ? 30 : 1) * kPageBytes);
            reached = revisits.fault(1, reached, object, usual, true).value_or(Revisits::Guess{usual}).pages.end;
        }
        revisits.reset();
    }
    EXPECT_LT(faults, 4000 + 60);
}

} // namespace
} // namespace aira::memory
