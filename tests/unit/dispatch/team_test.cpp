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
        EXPECT_FALSE(team.join(loop, false));
    for (std::uint64_t loop = 1; loop <= 100; ++loop)
        EXPECT_FALSE(team.join(loop, true));
}

TEST(Team, OneThreadWorksOutAProposalAndTheOthersDoNotWaitLongForIt) {
    Team team;
    EXPECT_FALSE(team.awaitProposal(1));
    EXPECT_FALSE(team.awaitProposal(1)) << "the first has yet to join";
    team.join(1, false);
    EXPECT_TRUE(team.awaitProposal(1));
    EXPECT_FALSE(team.awaitProposal(2));
}

TEST(Team, AMeetingIsCalledOffWhenAnotherThreadWaitsForThisOne) {
    Team team;
    ASSERT_TRUE(team.join(1, true));
    Team::Verdict verdict;
    EXPECT_EQ(team.attend({1, 2, 0, 1ms}, {}, verdict), Arrival::CalledOff);
    EXPECT_FALSE(team.join(1, true));
}

TEST(Team, AMeetingEndsWithNoWaitWhenAThreadHasPassedBy) {
    for (const unsigned passer : {0U, 1U}) {
        Team team;
        ASSERT_TRUE(team.passBy({1, 2, passer}));
        ASSERT_TRUE(team.join(1, true));
        Team::Verdict verdict;
        EXPECT_EQ(team.attend({1, 2, 1 - passer}, {}, verdict), Arrival::RunHere);
        ASSERT_TRUE(team.join(2, true));
        EXPECT_FALSE(team.passBy({2, 2, passer}));
    }
}

/// Threads propose or pass by at random, drift apart, and have so little patience that meetings are called off as
/// others arrive.
void checkAgreement(std::optional<std::chrono::milliseconds> patience) {
    constexpr unsigned kSize = 4;
    constexpr std::uint64_t kLoops = 3000;
    Team team;
    std::vector<std::vector<Team::Verdict>> verdicts(kSize);
    runTeam(kSize, [&](unsigned number) {
        std::mt19937 random(number);
        for (std::uint64_t count = 1; count <= kLoops; ++count) {
            if (random() % 200 == 0)
                std::this_thread::sleep_for(1ms);
            aira_loop loop{};
            loop.iterations = count;
            const Team::Turn turn{count, kSize, number, patience, count % 500 == 0};
            Team::Verdict& verdict = verdicts[number].emplace_back();
            if (patience && random() % 8 == 0 && team.passBy(turn))
                continue;
            if (!team.join(count, random() % 3 == 0) || team.attend(turn, loop, verdict) != Arrival::Met || number != 0)
                continue;
            for (const Seat& seat : team.seats(kSize))
                EXPECT_EQ(seat.loop->iterations, count);
            verdict = {random() % 4 != 0, count};
            team.announce(count, verdict);
        }
    });
    for (unsigned number = 1; number < kSize; ++number)
        EXPECT_EQ(verdicts[number], verdicts[0]);
    if (!patience) {
        EXPECT_GT(std::ranges::count(verdicts[0], true, &Team::Verdict::offloaded), kLoops / 10);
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
