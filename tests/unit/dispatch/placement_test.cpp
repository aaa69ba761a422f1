#include "dispatch/placement/explanation.hpp"
#include "dispatch/placement/history.hpp"
#include "simulated_process.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>

namespace aira::placement {
namespace {

using testing::HasSubstr;
using Why = Decision::Why;

constexpr double kStart = SimulatedProcess::kStartSeconds;
const SimulatedKernel kStencil{5e-3, 1e-4, {1, 2}};

TEST(Placement, ALongFirstLaunchGoesToTheGpuAtOnce) {
    SimulatedProcess process({{10, 0.2, {1, 2}}});
    const Decision decision = process.launch(0);
    EXPECT_EQ(decision.why, Why::PaysAlone);
    EXPECT_THAT(explain(decision, "model"), HasSubstr("CPU 10 s (model), GPU 200 ms (model)"));
}

TEST(Placement, ALaunchThatTheModelUnderratesIsHandedOverAfterTwoSmallParts) {
    SimulatedProcess process({{2, 0.01, {1, 2}, {0.17, 0.004}}});
    process.divisible = true;
    EXPECT_EQ(process.launch(0).why, Why::PaysAlone);
    EXPECT_EQ(process.parts, 2);
    EXPECT_LT(process.clock, 1.2 * (kStart + 0.03));
}

TEST(Placement, ASplitThatLosesToOneSideAloneIsGivenUp) {
    for (const double splitSeconds : {0.06, 0.11}) {
        Placer placer;
        const auto id = placer.addKernel({});
        const Size size{1e9, 16};
        placer.surveyed(id, size, {.predicted = {0.1, 0.1}, .objects = {}});
        placer.ranOnCpu(id, size, 0.1, true);
        placer.ranOnGpu(id, size, 0.1, {});
        int splits = 0;
        for (; splits < 10 && placer.decide(id, size, {.gpu = Conditions::Gpu::Ready, .splits = true}).split; ++splits)
            placer.ranSplit(id, size, {2 * splitSeconds, 2 * splitSeconds, false, splitSeconds});
        EXPECT_EQ(splits, splitSeconds < 0.1 ? 10 : 2);
    }
}

TEST(Placement, AStreamThatWillBeWiredStartsTheGpuForItsSplitsAndMayLoseAtFirst) {
    for (const double wirableShare : {0, 1}) {
        Placer placer;
        const auto id = placer.addKernel({});
        const Size size{1e9, 16};
        placer.surveyed(
            id, size,
            {.predicted = {0.04, 1e-3}, .objects = {}, .everyLaunchBytes = 2e9, .wirableShare = wirableShare});
        const Conditions closed{.gpu = Conditions::Gpu::Closed, .startSeconds = 0.2, .splits = true};
        int onCpu = 0;
        for (; onCpu < 100 && !placer.decide(id, size, closed).startGpu; ++onCpu)
            placer.ranOnCpu(id, size, 0.04, true);
        if (wirableShare == 0) {
            EXPECT_EQ(onCpu, 100);
            continue;
        }
        EXPECT_GT(onCpu, 20);
        EXPECT_LT(onCpu, 50);
        for (int launch = 0; launch < 20; ++launch) {
            ASSERT_TRUE(placer.decide(id, size, {.gpu = Conditions::Gpu::Ready, .splits = true}).split) << launch;
            placer.ranSplit(id, size,
                            launch < 3 ? SplitTimes{0.09, 0.2, true, 0.06} : SplitTimes{0.04, 0.05, true, 0.023});
        }
    }
}

TEST(Placement, ALaunchIsNotSplitIfEachChunkWouldFollowManyPointers) {
    for (const double following : {0.0, 0.01}) {
        Placer placer;
        const auto id = placer.addKernel({});
        const Size size{1e9, 16};
        placer.surveyed(id, size, {.predicted = {0.2, 0.1}, .objects = {}, .followingSeconds = following});
        EXPECT_EQ(placer.decide(id, size, {.gpu = Conditions::Gpu::Ready, .splits = true}).split, following == 0);
    }
}

TEST(Placement, PreparingALaunchCountsUntilItOnceIsQuick) {
    for (const double later : {2e-3, 1e-6}) {
        Placer placer;
        const auto id = placer.addKernel({});
        const Size size{1e9, 16};
        int surveys = 0;
        for (; placer.wantsSurvey(id, size) && surveys < 10; ++surveys)
            placer.surveyed(id, size,
                            {.predicted = {1e-3, 1e-4}, .objects = {}, .preparingSeconds = surveys < 2 ? 2e-3 : later});
        EXPECT_EQ(surveys, later > 1e-3 ? 4 : 3);
        EXPECT_EQ(placer.decide(id, size, {.gpu = Conditions::Gpu::Ready, .tripsLeft = 1e5}).onGpu(), later < 1e-3);
    }
}

TEST(Placement, ComparingTablesIsNoCostOfTheGpuEvenWhereItsGroupIsThere) {
    Placer placer;
    const Size size{1e9, 16};
    const std::array<ObjectName, 1> objects{1};
    const auto neighbour = placer.addKernel({});
    placer.surveyed(neighbour, size, {.predicted = {1, 1e-4}, .objects = objects, .moveBytes = 1e6});
    ASSERT_TRUE(placer.decide(neighbour, size, {.gpu = Conditions::Gpu::Ready}).onGpu());
    const auto id = placer.addKernel({});
    int surveys = 0;
    for (; placer.wantsSurvey(id, size) && surveys < 10; ++surveys)
        placer.surveyed(
            id, size, {.predicted = {0.01, 1e-4}, .objects = objects, .preparingSeconds = 0.03, .reused = surveys > 0});
    EXPECT_EQ(surveys, 2);
    EXPECT_TRUE(placer.decide(id, size, {.gpu = Conditions::Gpu::Ready}).onGpu());
}

TEST(Placement, LaunchesThatEndBeforeTheyCouldBePreparedAreNotSurveyed) {
    for (const double preparing : {1e-3, 1e-8}) {
        Placer placer;
        const auto id = placer.addKernel({});
        int surveys = 0;
        for (int rows = 1000; rows > 10; --rows) {
            const Size size{20.0 * rows * rows, 16};
            const double seconds = size.work * 1e-11;
            if (placer.wantsSurvey(id, size)) {
                placer.surveyed(
                    id, size,
                    {.predicted = {seconds, 1e-5}, .objects = {}, .secondsTaken = 1e-3, .preparingSeconds = preparing});
                ++surveys;
            }
            placer.ranOnCpu(id, size, seconds, true);
        }
        EXPECT_EQ(surveys, preparing > 1e-4 ? 2 : 14);
    }
}

TEST(Placement, ACostlySurveyWaitsUntilItIsASmallPartOfTheRun) {
    Placer placer;
    const auto id = placer.addKernel({});
    const Size size{5e8, 16};
    EXPECT_TRUE(placer.affordsSurvey(id, size, 1e-3, 0));
    EXPECT_TRUE(placer.affordsSurvey(id, size, 0.05, 1000));
    int launches = 0;
    for (; launches < 1000 && !placer.affordsSurvey(id, size, 0.05, 0); ++launches)
        placer.ranOnCpu(id, size, 0.01, true);
    EXPECT_EQ(launches, 156);
    for (const bool again : {true, false}) {
        placer.surveyed(id, size, {.predicted = {0.01, 1e-4}, .objects = {}, .preparingSeconds = 0.05});
        EXPECT_EQ(placer.affordsSurvey(id, size, 0.05, 0), again);
    }
    EXPECT_FALSE(placer.affordsSurvey(placer.addKernel({}), size, 0.01, 0));
}

TEST(Placement, ALaunchThatReturnsAtOnceIsNotChargedForAWait) {
    for (const bool returnsAtOnce : {false, true}) {
        Placer placer;
        const auto id = placer.addKernel({});
        const Size size{1e9, 16};
        placer.surveyed(id, size, {.predicted = {15e-6, 18e-6}, .objects = {}, .returnsAtOnce = returnsAtOnce});
        EXPECT_NEAR(placer.expect(id, size).gpuSeconds, returnsAtOnce ? 8e-6 : 18e-6, 1e-9);
    }
}

TEST(Placement, ShortLaunchesCoastOnTheGpuAndAreStillCountedAndTimed) {
    Placer placer;
    const auto id = placer.addKernel({});
    const Size size{1e9, 16};
    placer.surveyed(id, size, {.predicted = {1e-2, 2e-5}, .objects = {}});
    placer.ranOnCpu(id, size, 1e-2, true);
    int launches = 0;
    int asked = 0;
    int timed = 0;
    for (; launches < 8192; ++asked) {
        const Decision decision = placer.decide(id, size, {.gpu = Conditions::Gpu::Ready});
        ASSERT_TRUE(decision.onGpu());
        timed += decision.timed ? 1 : 0;
        const int coasts = placer.ranOnGpu(id, size, decision.timed ? std::optional(2e-5) : std::nullopt, {});
        placer.coastedOnGpu(id, coasts);
        launches += 1 + coasts;
    }
    EXPECT_LT(asked, launches / 14);
    EXPECT_EQ(timed, 4 + 15);
    EXPECT_NEAR(placer.secondsRun(id), (launches + 1) * 1e-2, 1e-6);
    EXPECT_EQ(placer.ranOnGpu(id, size, std::nullopt, {.seconds = 1e-4}), 0);
}

TEST(Placement, ALaunchIsNotSplitToSpareAMoveThatLaterOnesNeed) {
    for (const double tripsLeft : {0, 10}) {
        Placer placer;
        const auto id = placer.addKernel({});
        const Size size{1e9, 16};
        placer.surveyed(id, size, {.predicted = {0.15, 1e-3}, .objects = {}, .moveBytes = 1e9});
        const Decision decision =
            placer.decide(id, size, {.gpu = Conditions::Gpu::Ready, .splits = true, .tripsLeft = tripsLeft});
        EXPECT_TRUE(decision.onGpu());
        EXPECT_EQ(decision.split, tripsLeft == 0);
    }
}

TEST(Placement, ALoopThatIsSureToGainWaitsForTheStartAndOthersWorkMeanwhile) {
    const auto cpuLaunches = [](const SimulatedKernel& kernel, int steps) {
        SimulatedProcess process({kernel});
        process.divisible = true;
        process.runCounted(steps);
        return steps - process.gpuLaunches[0];
    };
    EXPECT_LT(cpuLaunches(kStencil, 10000), 5);
    EXPECT_LT(cpuLaunches(kStencil, 500), 10);
    EXPECT_GT(cpuLaunches(kStencil, 100), 40);
    EXPECT_GT(cpuLaunches({5e-3, 2e-3, {1, 2}}, 10000), 75);
    EXPECT_EQ(cpuLaunches({0.2, 1e-3, {1, 2}}, 50), 0);
    EXPECT_EQ(cpuLaunches({0.2, 1e-3, {1, 2}}, 2), 2);
}

TEST(Placement, SavingsFromBeforeALoopAreNotTakenForItsOwn) {
    SimulatedProcess process({{1e-3, 1e-5, {1}}});
    process.run(60);
    process.serialSeconds = 0.02;
    process.runCounted(100);
    EXPECT_FALSE(process.driverLoaded());
}

TEST(Placement, LoopsThatCannotOffloadKeepAShortRunsKernelsWithThem) {
    const auto startsGpu = [](int steps, double bound, double serial) {
        SimulatedProcess process({{5e-3, 1e-4, {1}}});
        process.boundSeconds = bound;
        process.serialSeconds = serial;
        process.runCounted(steps);
        return process.driverLoaded();
    };
    EXPECT_FALSE(startsGpu(400, 3e-3, 0));
    EXPECT_TRUE(startsGpu(400, 3e-4, 0));
    EXPECT_TRUE(startsGpu(400, 0, 3e-3));
    EXPECT_TRUE(startsGpu(4000, 3e-3, 0));
}

TEST(Placement, ASlowFirstTripDoesNotEndASuspicion) {
    SimulatedProcess process({{2.5e-4, 1e-5, {1}}});
    process.boundSeconds = 1.5e-4;
    for (int outer = 0; outer < 300; ++outer) {
        process.reportTrip(2, 300 - outer);
        process.runCounted(40, outer == 0 ? 0.06 : 0);
    }
    EXPECT_FALSE(process.driverLoaded());
}

TEST(Placement, SerialCodeThatIsSeenToUseTheArraysIsChargedInAdvance) {
    const auto startsGpu = [](double kernel, double serial, aira_touch touches, double seconds) {
        SimulatedProcess process({{kernel, 1e-5, {1}}});
        process.serialSeconds = serial;
        process.touches = touches;
        process.runCounted(static_cast<int>(seconds / (kernel + serial)), 2e-3);
        return process.driverLoaded();
    };
    EXPECT_TRUE(startsGpu(3e-5, 0, AIRA_TOUCH_NONE, 2));
    EXPECT_FALSE(startsGpu(3e-5, 0, AIRA_TOUCH_ELEMENT, 2));
    EXPECT_TRUE(startsGpu(3e-4, 0, AIRA_TOUCH_ELEMENT, 2));
    EXPECT_TRUE(startsGpu(1e-3, 2e-3, AIRA_TOUCH_ELEMENT, 4));
    EXPECT_FALSE(startsGpu(1e-3, 2e-3, AIRA_TOUCH_SWEEP, 4));
    EXPECT_TRUE(startsGpu(1e-3, 1e-4, AIRA_TOUCH_SWEEP, 4));
    EXPECT_TRUE(startsGpu(1e-3, 2e-3, AIRA_TOUCH_SWEEP, 40));
}

TEST(Placement, ASuspectedTollIsInheritedUntilATrialIsASmallPartOfAllRuns) {
    std::optional<SimulatedProcess> last;
    int runs = 0;
    for (; runs < 20 && !(last && last->driverLoaded()); ++runs) {
        SimulatedProcess process({{5e-3, 1e-4, {1}}}, last ? &*last : nullptr);
        process.boundSeconds = 3e-3;
        process.runCounted(400);
        last = std::move(process);
    }
    EXPECT_GE(runs, 4);
    EXPECT_LE(runs, 8);
}

TEST(Placement, AStallInASecondRunIsNotMultipliedByTheLaunchesToCome) {
    const std::vector<SimulatedKernel> kernels{{2e-5, 1e-5, {1}}};
    SimulatedProcess first(kernels);
    first.run(10000);
    SimulatedProcess second(kernels, &first);
    second.run(20);
    second.launch(0, 8e-3);
    second.run(9979);
    EXPECT_FALSE(second.driverLoaded());
}

TEST(Placement, OneDisturbedPartDoesNotStartTheGpu) {
    SimulatedProcess process({{0.05, 0.001, {1, 2}}});
    process.divisible = true;
    process.launch(0, 0.03);
    process.run(2);
    EXPECT_EQ(process.parts, 2);
    EXPECT_FALSE(process.driverLoaded());
}

TEST(Placement, OnlyLaunchesInDoubtAreMeasuredInParts) {
    for (const double seconds : {1e-3, 10.0}) {
        SimulatedProcess process({{seconds, seconds / 50, {1, 2}}});
        process.divisible = true;
        process.run(5);
        EXPECT_EQ(process.parts, 0);
    }
}

TEST(Placement, SlicesThatArriveLateArePartOfTheMove) {
    SimulatedKernel kernel{2e-3, 1e-4, {1}};
    kernel.slices = 32;
    SimulatedProcess process({kernel});
    process.run(5000);
    EXPECT_EQ(process.moves(), 1);
    EXPECT_LT(process.clock, 2);
}

TEST(Placement, AShortProgramNeverLoadsTheDriver) {
    SimulatedProcess process({kStencil});
    process.run(30);
    EXPECT_FALSE(process.driverLoaded());
}

TEST(Placement, ATinyProgramIsNotEvenSurveyed) {
    SimulatedProcess process({{1e-5, 1e-5, {1}}});
    process.run(100);
    EXPECT_EQ(process.surveys, 0);
}

TEST(Placement, ALongProgramThatCannotGainNeverLoadsTheDriver) {
    SimulatedProcess process({{1e-3, 2e-3, {1}}});
    process.run(20000);
    EXPECT_FALSE(process.driverLoaded());
    EXPECT_LT(process.surveys, 2000);
}

TEST(Placement, ALoopOfCheapKernelsMovesOnceAndNeverWaitsForTheStart) {
    SimulatedProcess process({kStencil});
    process.run(2000);
    EXPECT_EQ(process.moves(), 1);
    const int cpuLaunches = 2000 - process.gpuLaunches[0];
    EXPECT_LT(cpuLaunches * kStencil.cpuSeconds, 1.7 * kStart);
    EXPECT_LT(process.clock, cpuLaunches * kStencil.cpuSeconds + 2000 * kStencil.gpuSeconds + 0.03);
}

TEST(Placement, AKernelThatLosesALittleFollowsItsData) {
    SimulatedProcess process({kStencil, {1e-5, 3e-5, {2}}});
    process.run(1000);
    EXPECT_GT(process.gpuLaunches[1], 800);
    EXPECT_EQ(process.gpuLaunches[0], process.gpuLaunches[1]);
}

TEST(Placement, AKernelWithDataOfItsOwnIsDecidedAlone) {
    SimulatedProcess process({kStencil, {1e-5, 3e-5, {7}}});
    process.run(1000);
    EXPECT_GT(process.gpuLaunches[0], 800);
    EXPECT_EQ(process.gpuLaunches[1], 0);
}

TEST(Placement, AKernelThatLosesMoreThanARoundTripComesHomeForItsTurn) {
    SimulatedProcess process({{1, 0.01, {1, 2}}, {0.01, 5, {2}}});
    process.run(20);
    EXPECT_EQ(process.gpuLaunches[0], 20);
    EXPECT_EQ(process.gpuLaunches[1], 0);
}

TEST(Placement, ASmallLaunchDoesNotMakeALargeOneOfItsKernelLookCheapToBringHome) {
    Placer placer;
    const auto solver = placer.addKernel({});
    const auto border = placer.addKernel({});
    const std::vector<ObjectName> arrays{1};
    const Size large{1e9, 16};
    const Conditions ready{.gpu = Conditions::Gpu::Ready};
    placer.surveyed(solver, large, {{1, 1e-3}, arrays, 200e6});
    placer.surveyed(border, large, {{5e-4, 8e-4}, arrays, 200e6});
    placer.surveyed(border, {1e3, 16}, {{1e-6, 1e-5}, arrays, 1e3});
    ASSERT_TRUE(placer.decide(solver, large, ready).onGpu());
    EXPECT_TRUE(placer.decide(border, large, ready).onGpu());
}

TEST(Placement, APartnerThatLosesMoreThanIsGainedKeepsTheGroupOnTheCpu) {
    SimulatedProcess process({kStencil, {1e-3, 1e-2, {2}}});
    process.run(2000);
    EXPECT_FALSE(process.driverLoaded());
}

TEST(Placement, SerialCodeThatKeepsPullingDataBackEndsTheStayWithoutPingPong) {
    SimulatedProcess process({kStencil});
    process.run(20000, {1, 2});
    EXPECT_LE(process.moves(), 10);
    EXPECT_LT(process.clock, 1.02 * 20000 * kStencil.cpuSeconds);
}

TEST(Placement, CheckpointsDoNotEndAGoodStay) {
    SimulatedProcess process({kStencil});
    for (int checkpoint = 0; checkpoint < 30; ++checkpoint) {
        process.run(100);
        process.touch(1);
        process.touch(2);
    }
    EXPECT_EQ(process.moves(), 1);
}

TEST(Placement, MeasurementsOverruleAModelThatFlattersTheGpu) {
    SimulatedProcess process({{5e-3, 2e-2, {1, 2}, {5e-3, 1e-4}}});
    process.run(10000);
    EXPECT_LT(process.clock, 1.03 * 10000 * 5e-3);
}

TEST(Placement, MeasurementsRevealWorkThatTheModelCouldNotSee) {
    SimulatedProcess process({{2, 0.05, {1}, {1e-4, 1.2e-5}}});
    EXPECT_FALSE(process.launch(0).onGpu());
    EXPECT_TRUE(process.launch(0).onGpu());
}

TEST(Placement, AFastGpuLaunchRevealsWorkThatWasOverestimated) {
    SimulatedProcess process({{2e-3, 2e-4, {1}, {1, 0.1}}});
    ASSERT_TRUE(process.launch(0).onGpu());
    process.run(1000, {1});
    EXPECT_LT(process.gpuLaunches[0], 10);
}

TEST(Placement, AKernelThatWentOnTheModelsWordAloneIsTriedOnTheCpu) {
    SimulatedProcess process({{0.01, 0.2, {1}, {1, 0.2}}});
    ASSERT_TRUE(process.launch(0).onGpu());
    process.run(1000);
    EXPECT_LT(process.gpuLaunches[0], 400);
}

TEST(Placement, WhatATrialOnTheCpuMovesDoesNotEndAStay) {
    Placer placer;
    const auto kernel = placer.addKernel({});
    const Size size{1e9, 16};
    placer.surveyed(kernel, size, {{0.01, 0.005}, std::vector<ObjectName>{1}, 1e6});
    int trials = 0;
    double moving = 0;
    for (int launch = 0; launch < 300; ++launch) {
        if (placer.decide(kernel, size, {.gpu = Conditions::Gpu::Ready}).onGpu()) {
            placer.ranOnGpu(kernel, size, 0.005, {std::exchange(moving, 0)});
        } else {
            ++trials;
            placer.ranOnCpu(kernel, size, 0.01, true);
            placer.pulledBack(1, moving = 0.1);
        }
    }
    EXPECT_GT(trials, 0);
    EXPECT_EQ(placer.moves(), 1U);
}

TEST(Placement, OneSlowGpuLaunchDoesNotBanTheGpu) {
    SimulatedProcess process({{1, 0.01, {1}}});
    ASSERT_TRUE(process.launch(0, 20).onGpu());
    process.run(3000);
    EXPECT_TRUE(process.launch(0).onGpu());
}

TEST(Placement, OneSlowCpuLaunchDoesNotBanTheCpu) {
    SimulatedProcess process({{1e-2, 3e-2, {1}, {1e-2, 5e-3}}});
    ASSERT_FALSE(process.launch(0, 3).onGpu());
    process.run(20000);
    EXPECT_LT(process.gpuLaunches[0], 10000);
}

TEST(Placement, ASecondRunStartsTheGpuAtItsFirstLaunch) {
    SimulatedProcess first({kStencil});
    first.run(2000);
    SimulatedProcess second({kStencil}, &first);
    second.launch(0);
    EXPECT_TRUE(second.driverLoaded());
    second.run(1999);
    EXPECT_LT(second.clock, first.clock - 0.1);
}

TEST(Placement, ASecondRunSparesAStartThatDidNotPay) {
    SimulatedProcess first({kStencil});
    first.run(60);
    ASSERT_TRUE(first.driverLoaded());
    SimulatedProcess second({kStencil}, &first);
    second.run(60);
    EXPECT_FALSE(second.driverLoaded());
    second.run(1000);
    EXPECT_GT(second.gpuLaunches[0], 800);
}

TEST(Placement, ASecondRunRemembersTheToll) {
    SimulatedProcess first({kStencil});
    first.run(1000, {1, 2});
    SimulatedProcess second({kStencil}, &first);
    second.run(1000, {1, 2});
    EXPECT_FALSE(second.driverLoaded());
}

TEST(Placement, TheDaemonCanTakeTheGpuAwayAndGiveItBack) {
    SimulatedProcess process({kStencil});
    process.run(500);
    process.gpuAllowed = false;
    EXPECT_EQ(process.launch(0).why, Why::NoGpu);
    process.gpuAllowed = true;
    process.run(20);
    EXPECT_TRUE(process.launch(0).onGpu());
}

TEST(Placement, ACrowdedCpuTipsTheBalance) {
    SimulatedProcess process({{1e-3, 2e-3, {1}}});
    process.cpuSlowdown = 8;
    process.run(1000);
    EXPECT_GT(process.gpuLaunches[0], 0);
}

TEST(Placement, LaunchesThatCoastedCountTowardsTheMove) {
    Placer placer;
    const Placer::KernelId id = placer.addKernel({});
    const Size size{1e6, 16};
    const Conditions closed{Conditions::Gpu::Closed, kStart};
    placer.surveyed(id, size, {{1e-4, 2e-5}, {}, 1e6, 0, 0});
    EXPECT_FALSE(placer.decide(id, size, closed).steady);
    for (int launch = 0; launch < 20; ++launch)
        EXPECT_FALSE(placer.decide(id, size, closed).startGpu);
    EXPECT_TRUE(placer.decide(id, size, closed).steady);
    placer.coasted(id, 5000, 0.5);
    EXPECT_TRUE(placer.decide(id, size, closed).startGpu);
}

TEST(Placement, RandomProgramsCostAtMostAboutTwiceTheBetterDevice) {
    std::mt19937 random(1);
    const auto between = [&](double low, double high) {
        return std::exp(std::uniform_real_distribution(std::log(low), std::log(high))(random));
    };
    for (int program = 0; program < 200; ++program) {
        std::vector<SimulatedKernel> kernels(1 + random() % 4);
        double cpuStep = 0;
        double gpuStep = 0;
        for (SimulatedKernel& kernel : kernels) {
            const double cpu = between(1e-4, 0.1);
            const double gpu = 1e-5 + cpu * between(0.01, 3);
            kernel = {cpu, gpu, {1, 2 + random() % 3}, {cpu * between(0.7, 1.4), gpu * between(0.7, 1.4)}};
            cpuStep += cpu;
            gpuStep += gpu;
        }
        const bool touches = random() % 3 == 0;
        gpuStep += touches ? 2 * SimulatedProcess::kArraySeconds : 0;
        const int steps = static_cast<int>(between(1, 500));

        SimulatedProcess process(kernels);
        process.run(steps, touches ? std::vector<ObjectName>{1} : std::vector<ObjectName>{});
        const double best = std::min(steps * cpuStep, kStart + 4 * SimulatedProcess::kArraySeconds + steps * gpuStep);
        EXPECT_LT(process.clock, 2 * best) << "program " << program;
        EXPECT_LT(process.clock, best * 1.1 + 2 * kStart) << "program " << program;
    }
}

TEST(Samples, TheMedianIgnoresOutliersAndOldValuesAgeOut) {
    Samples samples;
    for (const double value : {100.0, 1.0})
        samples.add(value);
    EXPECT_EQ(samples.median(), 1);
    for (const double value : {7.0, 7.0, 7.0, 900.0})
        samples.add(value);
    EXPECT_EQ(samples.median(), 7);
    EXPECT_THAT(samples.values(), testing::ElementsAre(1, 7, 7, 7, 900));
}

class HistoryTest : public testing::Test {
protected:
    HistoryTest() {
        timings_.toll = 0.25;
        SizeTimings& size = timings_.sizes[{20, 16}];
        size.cpu.add(1.5e-10);
        size.launches = 42;
    }
    ~HistoryTest() override { std::filesystem::remove_all(root_); }

    std::string root_ = testing::TempDir() + "aira history " + std::to_string(getpid());
    std::string folder_ = root_ + "/not/yet/there";
    KernelTimings timings_;
};

TEST_F(HistoryTest, TimingsComeBackForTheSameKernelAndHardwareOnly) {
    timings_.sizes.at({20, 16}).meanLastRun = 0.5;
    ASSERT_TRUE(History(folder_, "this machine").save(7, timings_));
    const KernelTimings loaded = History(folder_, "this machine").load(7).value();
    EXPECT_EQ(loaded.toll, 0.25);
    EXPECT_EQ(loaded.sizes.at({20, 16}).cpu.median(), 1.5e-10);
    EXPECT_EQ(loaded.sizes.at({20, 16}).launchesLastRun, 42);
    EXPECT_EQ(loaded.sizes.at({20, 16}).meanLastRun, 0.5);
    EXPECT_TRUE(History(folder_, "this machine").load(8)->sizes.empty());
    EXPECT_TRUE(History(folder_, "another").load(7)->sizes.empty());
}

TEST_F(HistoryTest, ADamagedFileIsSetAsideAndReportedOnce) {
    const History history(folder_, "");
    ASSERT_TRUE(history.save(7, timings_));
    const std::filesystem::path file = *std::filesystem::directory_iterator(folder_);
    std::filesystem::resize_file(file, std::filesystem::file_size(file) - 30);
    EXPECT_THAT(history.load(7).error(), HasSubstr("checksum"));
    EXPECT_TRUE(history.load(7));
    EXPECT_TRUE(std::filesystem::exists(file.string() + ".damaged"));
}

TEST_F(HistoryTest, AFolderThatCannotBeMadeIsAnErrorThatNamesIt) {
    std::ofstream{root_} << "a file";
    EXPECT_THAT(History(folder_, "").save(7, timings_).error(), HasSubstr(folder_));
}

} // namespace
} // namespace aira::placement
