#include "policies/registry.hpp"
#include "simulator.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

namespace aira::airad {
namespace {

using namespace std::chrono_literals;

TEST(ActivityMeter, AClientLeavesTheRunningListSomeTimeAfterItsLastLaunch) {
    const Machine machine = makeMachine(4, 0);
    ActivityMeter meter;
    meter.start(0s);
    meter.sample({.cpuLaunches = 1, .cpuInFlight = 1}, machine, 1s);
    meter.sample({.cpuLaunches = 1, .cpuInFlight = 1}, machine, 60s);
    EXPECT_TRUE(meter.usage().onCpu) << "one long launch";
    meter.sample({.cpuLaunches = 1}, machine, 60s + kRunningGrace / 2);
    EXPECT_TRUE(meter.usage().onCpu);
    meter.sample({.cpuLaunches = 1}, machine, 60s + kRunningGrace);
    EXPECT_FALSE(meter.usage().running());
    EXPECT_LT(meter.usage().cpuDuty, 0.2);
}

TEST(ActivityMeter, FindsTheGpuByUuidAndTheGainFromTheTotals) {
    const Machine machine = makeMachine(4, 3);
    ActivityMeter meter;
    meter.sample({.gpuLaunches = 1,
                  .offloadableCpuNanoseconds = 900,
                  .offloadableGpuNanoseconds = 100,
                  .openedGpu = machine.gpus[2].uuid},
                 machine, 1s);
    EXPECT_EQ(meter.usage().openedGpu, 2);
    EXPECT_DOUBLE_EQ(meter.usage().gpuGain, 9);
    EXPECT_TRUE(meter.usage().onGpu && meter.wantsGpu());
    EXPECT_FALSE(meter.usage().onCpu);
}

TEST(GpuTurns, PassWhenTheSliceEndsOrTheHolderPauses) {
    const std::vector<GpuTurns::Contender> both{{1, 0}, {2, 0}};
    GpuTurns turns;
    turns.advance(both, 0s);
    turns.advance(both, kGpuSlice / 2);
    EXPECT_EQ(turns.holder(), 1);
    turns.advance(both, kGpuSlice);
    EXPECT_EQ(turns.holder(), 2);
    turns.advance(std::span(both).first(1), kGpuSlice + 1ms);
    EXPECT_EQ(turns.holder(), 1);
    turns.advance({}, kGpuSlice + 2ms);
    EXPECT_FALSE(turns.holder());
}

TEST(GpuTurns, AreEqualBetweenUsersHoweverManyClientsTheyHave) {
    const std::vector<GpuTurns::Contender> contenders{{1, 7}, {2, 7}, {3, 7}, {4, 8}};
    GpuTurns turns;
    std::map<ClientId, int> slices;
    for (int slice = 0; slice < 60; ++slice) {
        turns.advance(contenders, slice * kGpuSlice);
        ++slices[*turns.holder()];
    }
    EXPECT_EQ(slices, (std::map<ClientId, int>{{1, 10}, {2, 10}, {3, 10}, {4, 30}}));
}

TEST(GpuTurns, AStreamOfNewcomersStarvesNobody) {
    GpuTurns turns;
    int slices = 0;
    for (ClientId newcomer = 2; newcomer < 62; ++newcomer) {
        turns.advance(std::vector<GpuTurns::Contender>{{1, 0}, {newcomer, 0}}, newcomer * kGpuSlice);
        slices += turns.holder() == 1 ? 1 : 0;
    }
    EXPECT_GE(slices, 30);
}

TEST(Scheduler, ReportsOnlyDecisionsThatChanged) {
    Scheduler scheduler(makeMachine(8, 0), std::move(*makePolicy("share")));
    scheduler.join({.id = 1, .usage = {.onCpu = true}});
    EXPECT_EQ(scheduler.decide(0s), std::vector<ClientId>{1});
    scheduler.observe(Load{});
    EXPECT_TRUE(scheduler.decide(1s).empty());
    scheduler.join({.id = 2, .usage = {.onCpu = true}});
    EXPECT_EQ(scheduler.decide(2s), (std::vector<ClientId>{1, 2}));
}

TEST(Scheduler, BoundsWhateverAPolicyAnswers) {
    struct Wild : Policy {
        [[nodiscard]] Grant grant(const Situation&, const Client&) const override {
            return {.threads = -3, .longLaunchThreads = 999, .cpuSlowdown = NAN, .gpuSlowdown = -1, .domain = 5};
        }
    };
    Scheduler scheduler(makeMachine(8, 0), std::make_unique<Wild>());
    scheduler.join({.id = 1, .usage = {}});
    scheduler.decide(0s);
    EXPECT_EQ(scheduler.decision(1).grant, (Grant{.threads = 1, .longLaunchThreads = 8}));
}

void expectSoundDecisions(const Scheduler& scheduler) {
    const Situation situation = scheduler.situation();
    std::map<int, int> open;
    std::set<int> awaited;
    for (const Client& client : situation.clients) {
        const Decision& decision = scheduler.decision(client.id);
        ASSERT_TRUE(decision.grant.threads >= 1 && decision.grant.threads <= situation.cores);
        ASSERT_TRUE(client.usage.openedGpu == kNone || decision.gpu == client.usage.openedGpu);
        if (decision.gpuClosed)
            awaited.insert(decision.gpu);
        else if (decision.grant.takesTurns && client.usage.onGpu)
            ++open[decision.gpu];
    }
    for (const int gpu : awaited)
        ASSERT_EQ(open[gpu], 1) << "a GPU that clients wait for has exactly one holder";
}

/// Between them, the clients on the CPU are granted every core, unless they all have what they asked for.
/// The exception is the room that is kept clear for a high-priority client.
void expectNoIdleCores(const Scheduler& scheduler) {
    const Situation situation = scheduler.situation();
    double used = 0;
    bool workWaits = false;
    for (const Client& client : situation.clients) {
        if (!client.usage.onCpu)
            continue;
        const int wanted = client.usage.teamWanted > 0 ? client.usage.teamWanted : situation.cores;
        const int threads = scheduler.decision(client.id).grant.threads;
        used += std::lerp(1.0, std::min(wanted, threads), client.usage.cpuDuty);
        workWaits |= threads < std::min(wanted, situation.cores);
    }
    if (workWaits && situation.cpu.highPriority == 0) {
        ASSERT_GE(used, 0.9 * situation.cores);
    }
}

TEST(SchedulerProperties, EveryPolicyFinishesEveryJobAndLeaksNoGrant) {
    for (const std::string& policy : builtInPolicyNames()) {
        for (unsigned seed = 0; seed < 25; ++seed) {
            SCOPED_TRACE(policy + ", seed " + std::to_string(seed));
            std::mt19937 random(seed);
            const int cores = static_cast<int>(2 + random() % 31);
            Simulator simulator(makeMachine(cores, static_cast<int>(random() % 3), 2), policy, seed);
            for (int step = 0; step < 100 || !simulator.jobs().empty(); ++step) {
                ASSERT_LT(step, 5000) << "a job starves";
                if (step < 100 && random() % 4 == 0)
                    simulator.spawn();
                if (step < 100 && random() % 16 == 0)
                    simulator.killOne();
                simulator.step();
                ASSERT_NO_FATAL_FAILURE(expectSoundDecisions(simulator.scheduler()));
                if (policy == "auto") {
                    ASSERT_NO_FATAL_FAILURE(expectNoIdleCores(simulator.scheduler()));
                }
            }

            simulator.spawn();
            simulator.step();
            for (const auto& [id, job] : simulator.jobs()) {
                const Decision& decision = simulator.scheduler().decision(id);
                EXPECT_EQ(decision.grant.threads, cores) << "a newcomer to an empty machine gets all of it";
                EXPECT_TRUE(decision.grant.gpuAllowed && !decision.gpuClosed && !decision.contended);
            }
        }
    }
}

TEST(SchedulerProperties, CountersFullOfGarbageLeaveTheDecisionsSound) {
    std::mt19937_64 random(1);
    Scheduler scheduler(makeMachine(16, 2, 2), std::move(*makePolicy("auto")));
    std::vector<ActivityMeter> meters(4);
    for (ClientId id = 0; id < meters.size(); ++id)
        scheduler.join({.id = id, .user = static_cast<std::uint32_t>(id % 2), .usage = {}});
    for (int step = 0; step < 500; ++step) {
        std::array<std::uint64_t, sizeof(protocol::Activity) / 8> words{};
        for (std::uint64_t& word : words)
            word = random() % 3 == 0 ? 0 : random();
        const ClientId id = random() % meters.size();
        meters[id].sample(std::bit_cast<protocol::Activity>(words), scheduler.machine(), step * 10ms);
        ASSERT_TRUE(std::isfinite(meters[id].usage().gpuGain + meters[id].usage().gpuDuty));
        scheduler.observe(id, meters[id].usage(), meters[id].wantsGpu());
        scheduler.observe(Load{});
        scheduler.decide(step * 10ms);
        ASSERT_NO_FATAL_FAILURE(expectSoundDecisions(scheduler));
    }
}

TEST(Simulation, AThousandClientsOn256CoresAndEightGpus) {
    Simulator simulator(makeMachine(256, 8, 16), "auto", 1);
    for (int i = 0; i < 1000; ++i)
        simulator.spawn();
    std::set<int> gpusUsed;
    for (int step = 0; !simulator.jobs().empty(); ++step) {
        ASSERT_LT(step, 2000) << "a job starves";
        simulator.step();
        ASSERT_NO_FATAL_FAILURE(expectSoundDecisions(simulator.scheduler()));
        ASSERT_NO_FATAL_FAILURE(expectNoIdleCores(simulator.scheduler()));
        for (const auto& [id, job] : simulator.jobs())
            gpusUsed.insert(job.meter.usage().openedGpu);
    }
    gpusUsed.erase(kNone);
    EXPECT_EQ(gpusUsed.size(), 8U);
    EXPECT_GT(simulator.longestGpuWait(), 0s) << "clients took turns";
    EXPECT_LT(simulator.longestGpuWait(), 1000 / 8 * kGpuSlice);
}

} // namespace
} // namespace aira::airad
