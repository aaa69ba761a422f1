#include "dispatch/team.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <thread>
#include <vector>

namespace aira {
namespace {

using namespace std::chrono_literals;
using Arrival = Team::Arrival;

template <class Body>
void runTeam(unsigned size, Body body) {
    std::vector<std::jthread> threads;
    threads.reserve(size);
    for (unsigned number = 0; number < size; ++number)
        threads.emplace_back(body, number);
}

TEST(Team, OnTheCpuOneThreadCanRunFarAheadAndTheRestFollowItsChoice) {
    Team team;
    for (std::uint64_t loop = 1; loop <= 100; ++loop)
        EXPECT_FALSE(team.join({loop, 2, false}, false));
    for (std::uint64_t loop = 1; loop <= 100; ++loop)
        EXPECT_FALSE(team.join({loop, 2, true}, true));
}

TEST(Team, AMeetingIsCalledOffWhenAnotherThreadWaitsForThisOne) {
    Team team;
    Seat seat;
    ASSERT_TRUE(team.join({1, 2, true}, true));
    EXPECT_EQ(team.attend({1, 2, true}, seat, 1ms, false), Arrival::CalledOff);
    EXPECT_FALSE(team.join({1, 2, false}, true));
}

/// Threads propose at random, drift apart, and have so little patience that meetings are called off as others arrive.
void checkAgreement(std::optional<std::chrono::milliseconds> patience) {
    constexpr unsigned kSize = 4;
    constexpr std::uint64_t kLoops = 3000;
    Team team;
    std::vector<std::vector<bool>> offloaded(kSize);
    runTeam(kSize, [&](unsigned number) {
        std::mt19937 random(number);
        for (std::uint64_t count = 1; count <= kLoops; ++count) {
            if (random() % 200 == 0)
                std::this_thread::sleep_for(1ms);
            aira_loop loop{};
            loop.iterations = count;
            Seat seat{&loop};
            const Team::Turn turn{count, kSize, number == 0};
            const Arrival arrival =
                team.join(turn, random() % 3 == 0) ? team.attend(turn, seat, patience, false) : Arrival::RunHere;
            if (arrival != Arrival::Lead) {
                offloaded[number].push_back(arrival == Arrival::Offloaded);
                continue;
            }
            unsigned seated = 0;
            for (const Seat* other = team.seats(); other != nullptr; other = other->next, ++seated)
                EXPECT_EQ(other->loop->iterations, count);
            EXPECT_EQ(seated, kSize - 1);
            offloaded[0].push_back(random() % 4 != 0);
            team.announce(count, offloaded[0].back());
        }
    });
    for (unsigned number = 1; number < kSize; ++number)
        EXPECT_EQ(offloaded[number], offloaded[0]);
    if (!patience) {
        EXPECT_GT(std::ranges::count(offloaded[0], true), kLoops / 10);
    }
}

TEST(Team, AllThreadsAgreeOnEveryLoop) {
    checkAgreement(std::nullopt);
}

TEST(Team, AllThreadsAgreeWhileMeetingsAreCalledOff) {
    checkAgreement(1ms);
    checkAgreement(0ms);
}

} // namespace
} // namespace aira
