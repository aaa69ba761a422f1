#include "../daemon/temporary_folder.hpp"
#include "dispatch/placement/start_times.hpp"

#include <gtest/gtest.h>

namespace aira::placement {
namespace {

constexpr double kToday = 1.8e9;
constexpr double kDay = 86400;

TEST(StartTimes, AFastStartIsBelievedAtOnceAndForGood) {
    StartTimes times;
    EXPECT_EQ(times.expected(kToday), StartTimes::kUsualSeconds);
    times.add(0.1, kToday);
    EXPECT_EQ(times.expected(kToday + 100 * kDay), 0.1);
}

TEST(StartTimes, SlowStartsCountFromTheSecondAndOnlyForAWhile) {
    StartTimes times;
    times.add(3, kToday);
    EXPECT_EQ(times.expected(kToday), StartTimes::kUsualSeconds);
    times.add(2, kToday);
    EXPECT_EQ(times.expected(kToday + 60), 2);
    EXPECT_EQ(times.expected(kToday + kDay), StartTimes::kUsualSeconds);
    EXPECT_EQ(times.expected(kToday - kDay), StartTimes::kUsualSeconds) << "the clock was set back";
}

TEST(StartTimes, OnlyTheLastFewAreSaved) {
    const TemporaryFolder folder;
    const History history(folder.path(), "hardware");
    for (int run = 1; run <= 20; ++run) {
        StartTimes times = StartTimes::load(history).value();
        times.add(run, kToday);
        ASSERT_TRUE(times.save(history));
    }
    EXPECT_EQ(StartTimes::load(history).value().expected(kToday), 18);
    EXPECT_EQ(StartTimes::load(History(folder.path(), "another")).value().expected(kToday), StartTimes::kUsualSeconds);
}

} // namespace
} // namespace aira::placement
