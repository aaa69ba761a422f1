#include "dispatch/split/balance.hpp"
#include "dispatch/split/chunk_scheduler.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <queue>
#include <random>

namespace aira {
namespace {

struct Processor {
    double speed = 1e6; ///< In trips of cost 1, a second.
    double overhead = 20e-6;
    std::uint64_t fits = UINT64_MAX;
    int failsAfter = -1; ///< Chunks.
    double readyAt = 0;
};

struct Outcome {
    double seconds = 0;
    int chunks = 0;
    std::vector<int> timesRun;
};

using Cost = std::function<double(std::uint64_t trip, std::size_t worker, double now)>;

/// Runs a loop on a made-up clock, and checks that the CPU only ever works downwards.
Outcome simulate(std::uint64_t trips, std::vector<Processor> processors, const Cost& cost = {}) {
    ChunkScheduler scheduler(trips, std::vector<ChunkScheduler::Worker>(processors.size()));
    Outcome outcome{.timesRun = std::vector<int>(trips)};
    std::uint64_t lowestOfCpu = trips;
    const auto run = [&](std::size_t worker, Chunk chunk) {
        double work = 0;
        for (std::uint64_t trip = chunk.first; trip < chunk.end(); ++trip) {
            ++outcome.timesRun.at(trip);
            work += cost ? cost(trip, worker, outcome.seconds) : 1;
        }
        EXPECT_TRUE(worker != ChunkScheduler::kCpu || chunk.end() <= std::exchange(lowestOfCpu, chunk.first));
        ++outcome.chunks;
        return outcome.seconds + processors[worker].overhead + work / processors[worker].speed;
    };

    using Event = std::tuple<double, std::size_t, bool>; // when, who, and whether it has run a chunk
    std::priority_queue<Event, std::vector<Event>, std::greater<>> events;
    for (std::size_t worker = 0; worker < processors.size(); ++worker)
        events.emplace(processors[worker].readyAt, worker, false);
    while (!events.empty()) {
        const auto [now, worker, ran] = events.top();
        events.pop();
        outcome.seconds = now;
        if (ran)
            scheduler.finish(worker, now);
        const std::optional<Chunk> chunk = scheduler.take(worker, now);
        if (!chunk)
            continue;
        const bool tooLarge = chunk->trips > processors[worker].fits;
        const bool runs = !tooLarge && processors[worker].failsAfter-- != 0;
        if (!runs)
            scheduler.giveBack(worker, tooLarge);
        events.emplace(runs ? run(worker, *chunk) : now + 1e-3, worker, runs);
    }
    while (const std::optional<Chunk> chunk = scheduler.takeLeftover())
        outcome.seconds = run(ChunkScheduler::kCpu, *chunk);
    return outcome;
}

TEST(ChunkScheduler, LeavesNoCrumbsForADeviceThatIsLate) {
    ChunkScheduler scheduler(100000, {{.speed = 1e7}, {.speed = 9e7}});
    ASSERT_TRUE(scheduler.take(1, 0));
    int chunks = 0;
    for (double now = 1; const std::optional<Chunk> chunk = scheduler.take(ChunkScheduler::kCpu, now); ++chunks)
        scheduler.finish(ChunkScheduler::kCpu, now += static_cast<double>(chunk->trips) / 1e7);
    EXPECT_FALSE(scheduler.hasWork());
    EXPECT_LT(chunks, 50);
}

TEST(ChunkScheduler, EveryTripRunsOnceWhateverTheDevicesDo) {
    for (unsigned seed = 0; seed < 2000; ++seed) {
        std::mt19937 random(seed);
        std::vector<Processor> processors(2 + random() % 4);
        for (Processor& device : std::span(processors).subspan(1)) {
            device.speed = 1e3 * (1 << random() % 16);
            device.fits = random() % 3 == 0 ? random() % 50 : UINT64_MAX;
            device.failsAfter = random() % 3 == 0 ? static_cast<int>(random() % 5) : -1;
            device.readyAt = random() % 2 * 1e-3;
        }
        const std::uint64_t trips = 1 + random() % (1U << random() % 13);
        EXPECT_EQ(simulate(trips, processors).timesRun, std::vector<int>(trips, 1)) << seed;
    }
}

TEST(ChunkScheduler, UnequalProcessorsFinishTogetherInFewChunks) {
    for (const double ratio : {0.25, 1.0, 4.0, 50.0}) {
        const Outcome outcome = simulate(1'000'000, {{1e6}, {ratio * 1e6, 100e-6}, {1e6}});
        EXPECT_LT(outcome.seconds, 1.05 / (2 + ratio) + 2e-3) << ratio;
        EXPECT_LT(outcome.chunks, 300) << ratio;
    }
}

TEST(ChunkScheduler, FollowsIrregularIterationsAndLoadThatChanges) {
    const auto heavyMiddle = [](std::uint64_t trip, std::size_t, double) { return trip / 100'000 == 6 ? 30.0 : 1.0; };
    EXPECT_LT(simulate(1'000'000, {{1e6}, {3e6}}, heavyMiddle).seconds, 1.05 * 3.9 / 4);
    const auto cpuSlowsDown = [](std::uint64_t, std::size_t worker, double now) {
        return worker == ChunkScheduler::kCpu && now > 0.25 ? 10.0 : 1.0;
    };
    EXPECT_LT(simulate(1'000'000, {{1e6}, {1e6}}, cpuSlowsDown).seconds, 1.05 * (0.25 + 0.5 / 1.1));
}

TEST(ChunkScheduler, TheCpuWorksWhileADeviceStartsAndThenHandsOver) {
    EXPECT_LT(simulate(1'000'000, {{1e6}, {.speed = 20e6, .readyAt = 0.2}}).seconds, 1.05 * (0.2 + 0.8 / 21));
}

TEST(Balance, StaysThroughNoiseAndFollowsALastingChange) {
    Balance balance;
    balance.learn(std::vector<std::uint64_t>{250, 750}, std::vector{1e-3, 1e-3});
    const auto launch = [&](double cpuSpeed, double noise) {
        const std::vector shares(balance.shares().begin(), balance.shares().end());
        balance.learn(shares, std::vector{shares.at(0) / cpuSpeed * noise, shares.at(1) / 750e3});
        return shares.at(0);
    };
    for (int step = 0; step < 100; ++step)
        EXPECT_EQ(launch(250e3, step % 2 == 0 ? 0.8 : 1.25), 250);
    for (int step = 0; step < 30; ++step)
        launch(750e3, 1);
    EXPECT_NEAR(launch(750e3, 1), 500, 30);
}

} // namespace
} // namespace aira
