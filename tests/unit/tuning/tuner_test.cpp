#include "client/cpu_order.hpp"
#include "dispatch/tuning/record.hpp"
#include "unit/daemon/temporary_folder.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <ranges>

namespace aira::tuning {
namespace {

constexpr int kRestricted = 96;

/// A made-up kernel, on a machine whose speed drifts and hiccups.
class World final : public Occasion {
public:
    explicit World(unsigned seed) : random_(seed) {
        versions = ids_;
        team = cpus = 16;
        shrinkable = true;
        for (const int id : ids_)
            times[id] = between(1, 3);
    }

    [[nodiscard]] bool allows(int version) const override { return version != kRestricted || unaliased; }
    [[nodiscard]] double advantage(Option a, double aSeconds, Option b, double bSeconds) const override {
        const auto watts = [&](Option option) { return frugal ? 20 + 5 * threadsOf(option) : 1; };
        return bSeconds * watts(b) / (aSeconds * watts(a));
    }

    [[nodiscard]] double secondsOf(Option option) const {
        const double crowding = option.placement == Placement::Spread ? 0.8 : 1;
        const double threads = threadsOf(option);
        return unit * times.at(option.version) * crowding *
               (threads <= usefulThreads ? usefulThreads / threads : 1 + surplusCost);
    }

    /// Returns the time taken, over what the best known option would have taken.
    double run(Tuner& tuner, int launches) {
        double taken = 0;
        for (int launch = 0; launch < launches; ++launch) {
            const Tuner::Turn turn = tuner.next(*this, budget);
            EXPECT_TRUE(allows(turn.option.version));
            const double noise = (1 + 0.1 * std::sin(launch / 20.0)) * between(1, 1.03) * (random_() % 50 == 0 ? 3 : 1);
            const double seconds = secondsOf(turn.option) * noise;
            budget.secondsRun += seconds;
            tuner.record(*this, turn, seconds, work, budget);
            taken += secondsOf(turn.option);
        }
        return taken / launches / secondsOf(tuner.findings().best);
    }

    [[nodiscard]] double fastestVersion() const { return std::ranges::min(times | std::views::values); }

    std::map<int, double> times;
    double unit = 1e-3;
    double usefulThreads = 16;
    double surplusCost = 0;
    bool unaliased = true;
    bool frugal = false;
    Budget budget;

private:
    [[nodiscard]] int threadsOf(Option option) const { return option.threads > 0 ? option.threads : team; }
    double between(double low, double high) { return std::lerp(low, high, random_() / 0x1p32); }

    std::vector<int> ids_{40, kRestricted, 7, 3, flags::kOriginal};
    std::mt19937 random_;
};

TEST(Tuner, FindsANearlyBestVersionAtABoundedCost) {
    int near = 0;
    for (unsigned seed = 0; seed < 100; ++seed) {
        World world(seed);
        Tuner tuner({{40}, {}});
        EXPECT_LT(world.run(tuner, 1000), 1.12) << seed;
        near += world.times[tuner.findings().best.version] < 1.05 * world.fastestVersion() ? 1 : 0;
        EXPECT_EQ(tuner.findings().best.threads, 0) << seed;
    }
    EXPECT_GE(near, 95);
}

TEST(Tuner, NeverUsesAVersionThatTheArgumentsDoNotAllow) {
    World world(1);
    world.times[kRestricted] = 0.1;
    Tuner tuner({{40}, {}});
    world.run(tuner, 100);
    EXPECT_EQ(tuner.findings().best.version, kRestricted);
    for (int turn = 0; turn < 200; ++turn) {
        world.unaliased = turn % 3 == 0;
        world.run(tuner, 1);
    }
}

TEST(Tuner, ResizesAndPlacesOnlyTeamsWhoseLaunchesAreLong) {
    for (const double unit : {1e-3, 0.1}) {
        World world(2);
        world.unit = unit;
        world.usefulThreads = 8;
        world.surplusCost = 0.5;
        Tuner tuner({{40}, {}});
        world.run(tuner, 2000);
        EXPECT_EQ(tuner.findings().best.threads, unit < 0.01 ? 0 : 8);
        EXPECT_EQ(tuner.findings().best.placement, unit < 0.01 ? Placement::Free : Placement::Spread);
    }
}

TEST(Tuner, FollowsAChangeOfGoalFromWhatTheLastRunLearned) {
    World world(3);
    world.unit = 0.1;
    world.usefulThreads = 9;
    Tuner first({{40}, {}});
    world.run(first, 2000);
    ASSERT_NE(first.findings().best.threads, 8);

    const Record stored = parseRecord(formatRecord({world.budget, {{{1, 16}, first.findings()}}, {}})).value();
    Tuner second(stored.sizes.at({1, 16}));
    world.frugal = true;
    const Option chosen = second.next(world, world.budget).option;
    EXPECT_TRUE(chosen.threads == 8 || chosen.threads == 12);
    EXPECT_EQ(chosen.version, first.findings().best.version);
}

TEST(Tuner, SearchesAgainWhenTheKernelChanges) {
    World world(4);
    world.times = {{40, 1}, {kRestricted, 3}, {7, 3}, {3, 3}, {flags::kOriginal, 3}};
    world.shrinkable = false;
    Tuner tuner({{40}, {}});
    world.run(tuner, 500);
    EXPECT_FALSE(tuner.isCurious() && tuner.next(world, world.budget).isTrial);
    world.times[40] = 6;
    world.times[7] = 2;
    world.run(tuner, 500);
    EXPECT_EQ(tuner.findings().best.version, 7);
}

TEST(CpuOrder, CloseFillsCoresAndSpreadReachesEveryPackage) {
    // Two packages of two cores, whose second threads are numbered after all the first.
    const TemporaryFolder folder;
    for (int cpu = 0; cpu < 8; ++cpu) {
        const std::string own = "cpu" + std::to_string(cpu) + "/topology/";
        folder.write(own + "physical_package_id", std::to_string(cpu % 2));
        folder.write(own + "thread_siblings_list", std::to_string(cpu % 4) + "," + std::to_string(cpu % 4 + 4));
    }
    const std::vector<int> order = client::orderCpus({0xff}, folder.path());
    EXPECT_EQ(order, (std::vector{0, 4, 2, 6, 1, 5, 3, 7}));
    EXPECT_EQ(client::place(order, 3, 4, Placement::Close)[0], 0b10101010U);
    EXPECT_EQ(client::place(order, 3, 4, Placement::Spread)[0], 0b00001111U);
    EXPECT_EQ(client::place(order, 3, 8, Placement::Close), protocol::CpuMask());
}

} // namespace
} // namespace aira::tuning
