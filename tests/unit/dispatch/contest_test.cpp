#include "dispatch/placement/contest.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <vector>

namespace aira::placement {
namespace {

/// How often each way runs in a thousand launches.
std::vector<int> tally(std::size_t ways, const std::function<double(std::size_t)>& secondsOf) {
    Contest contest = Contests().grids;
    std::vector<int> runs(ways);
    for (int launch = 0; launch < 1000; ++launch) {
        const Contest::Turn turn = contest.next(ways);
        ++runs.at(turn.way);
        if (turn.timed)
            contest.record(turn.way, secondsOf(turn.way), 1);
    }
    return runs;
}

TEST(Contest, TheFastestWayWinsAndAHopelessOneRunsOnce) {
    const std::vector seconds{1e-3, 5e-3, 0.5e-3, 0.7e-3};
    const std::vector<int> runs = tally(4, [&](std::size_t way) { return seconds[way]; });
    EXPECT_EQ(runs[1], 1);
    EXPECT_GT(runs[2], 950);
}

TEST(Contest, TheFirstWayKeepsItsPlaceInANearTie) {
    EXPECT_GT(tally(2, [](std::size_t way) { return way == 0 ? 1e-3 : 0.98e-3; })[0], 990);
}

TEST(Contest, LaunchesOfUnevenLengthSeldomCrownASlowerWay) {
    int crowned = 0;
    for (unsigned seed = 0; seed < 200; ++seed) {
        std::mt19937 random(seed);
        std::uniform_real_distribution length(1e-4, 1e-3);
        crowned += tally(2, [&](std::size_t way) { return length(random) * (way == 0 ? 1 : 1.2); })[1] > 500 ? 1 : 0;
    }
    EXPECT_LE(crowned, 2);
}

} // namespace
} // namespace aira::placement
