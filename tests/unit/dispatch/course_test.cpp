#include "simulated_process.hpp"

#include <gtest/gtest.h>

namespace aira::placement {
namespace {

constexpr double kStep = 5e-3;

SimulatedProcess solver() {
    return SimulatedProcess({{kStep, 1e-4, {1, 2}}});
}

TEST(Course, ALongCountedLoopStartsTheGpuWithinItsFirstTrips) {
    SimulatedProcess process = solver();
    process.runCounted(2000);
    EXPECT_LT(process.clock, SimulatedProcess::kStartSeconds + 2000 * 1e-4 + 0.06);
}

TEST(Course, NoCountedLoopStartsTheGpuWithoutGaining) {
    for (int steps = 1; steps < 400; ++steps) {
        SimulatedProcess process = solver();
        process.runCounted(steps);
        EXPECT_TRUE(!process.driverLoaded() || process.gpuLaunches[0] > 0) << steps;
        EXPECT_LE(process.clock, 1.05 * steps * kStep) << steps;
    }
}

TEST(Course, AnInnerLoopDoesNotHideThatTheOuterIsEnding) {
    for (int outer = 4; outer < 40; ++outer) {
        SimulatedProcess process = solver();
        process.runNested(outer, 4);
        EXPECT_TRUE(!process.driverLoaded() || process.gpuLaunches[0] > 0) << outer;
    }
}

TEST(Course, ASlowFirstTripIsNotTakenForThePace) {
    SimulatedProcess process = solver();
    process.runCounted(40, 0.05);
    EXPECT_FALSE(process.driverLoaded());
}

TEST(Course, ATeamThatStallsAtItsFirstLaunchesDoesNotStartTheGpu) {
    for (const int stalls : {2, 3}) {
        SimulatedProcess process({{3e-4, 2e-5, {1, 2}}});
        process.runCounted(800, 8e-3, stalls);
        EXPECT_FALSE(process.driverLoaded()) << stalls;
    }
}

TEST(Course, StallsInTheMiddleOfAShortLoopAreNotTakenForItsPace) {
    for (int first = 20; first < 100; ++first) {
        SimulatedProcess process({{1e-3, 2e-5, {1}}});
        process.runCounted(240,
                           [&](int step) { return step >= first && step < first + 20 && step % 3 == 0 ? 0.02 : 0; });
        EXPECT_FALSE(process.driverLoaded()) << first;
    }
}

TEST(Course, ATeamThatStallsBesideTheStartWaitsForItInstead) {
    const auto launchesOnCpu = [](double stall) {
        SimulatedProcess process({{3e-5, 1.5e-5, {1}}});
        int first = 0;
        process.runCounted(100000, [&](int step) {
            first = process.driverLoaded() ? first : step;
            return process.driverLoaded() && process.gpuLaunches[0] == 0 ? stall : 0;
        });
        return 100000 - first - process.gpuLaunches[0];
    };
    EXPECT_GT(launchesOnCpu(0), 10000);
    EXPECT_LT(launchesOnCpu(4e-3), 5);
}

TEST(Course, TwoLaunchesThatTheModelAgreesWithSpeakForAllTheTripsOfANest) {
    SimulatedProcess process = solver();
    process.runNested(100, 4);
    EXPECT_EQ(process.gpuLaunches[0], 398);
}

TEST(Course, OneStallDoesNotConfirmAModelThatOverestimates) {
    SimulatedProcess process({{1e-3, 1e-4, {1, 2}, {20e-3, 1e-4}}});
    process.runCounted(100, 20e-3);
    EXPECT_FALSE(process.driverLoaded());
}

TEST(Course, AFewLongLaunchesStartTheGpuAtOnceOrNotAtAll) {
    for (int steps = 1; steps < 8; ++steps) {
        SimulatedProcess process({{0.3, 1e-3, {1, 2}}});
        process.divisible = true;
        process.runCounted(steps);
        EXPECT_EQ(process.driverLoaded(), steps > 1) << steps;
        EXPECT_LT(process.clock, std::min(steps * 0.3, SimulatedProcess::kStartSeconds) + 0.25) << steps;
    }
}

TEST(Course, ALoopOfOneTripDoesNotHideAnUncountedLoopInIt) {
    SimulatedProcess process = solver();
    process.runNested(1, 2000, false);
    EXPECT_GT(process.gpuLaunches[0], 1800);
}

TEST(Course, ASecondRunForeseesTheMeanOfUnevenLaunches) {
    const auto run = [](SimulatedProcess& process) {
        for (int launch = 0; launch < 300; ++launch)
            process.launch(0, launch >= 295 ? 5e-3 : 0);
    };
    const std::vector<SimulatedKernel> kernels{{3e-4, 2e-5, {1, 2}}};
    SimulatedProcess first(kernels);
    run(first);
    SimulatedProcess second(kernels, &first);
    run(second);
    EXPECT_FALSE(second.driverLoaded());
}

TEST(Course, AFewStallsLateInALoopAreNotTakenForItsPace) {
    SimulatedProcess process({{3e-4, 2e-5, {1, 2}}});
    process.runCounted(1000, [](int step) { return step >= 600 && step < 604 ? 3e-3 : 0; });
    EXPECT_FALSE(process.driverLoaded());
}

TEST(Course, LaunchesWhoseMedianHidesTheirSumStillCount) {
    SimulatedProcess process({{2e-5, 2e-5, {1, 2}}});
    process.runCounted(4000, [](int step) { return step % 4 == 0 ? 2e-3 : 0; });
    EXPECT_TRUE(process.driverLoaded());
}

TEST(Course, ALoopThatTheModelFindsFarBeyondThePriceNeverRunsOnTheCpu) {
    SimulatedProcess process = solver();
    process.runCounted(4000);
    EXPECT_EQ(process.gpuLaunches[0], 4000);
}

TEST(Course, AWholeTripOfAnOuterLoopOutweighsTheHeavyStartOfTheNext) {
    static double now = 0;
    const auto clock = [] { return now; };
    Course course;
    for (int outer = 0; outer < 2; ++outer) {
        course.trip(1, 11 - outer, 1, clock);
        for (int inner = 0; inner < (outer == 0 ? 100 : 3); ++inner) {
            course.trip(2, 100 - inner, 1, clock);
            course.launched();
            now += inner < 3 ? 10 : 0;
        }
        if (outer == 0)
            course.leave(2);
    }
    EXPECT_LT(course.outlook(now).value_or(Outlook{0, 1e9}).left, 1500);
}

TEST(Course, ShortLoopsThatKeepComingStartItInTheEnd) {
    SimulatedProcess process = solver();
    for (int round = 0; round < 100; ++round)
        process.runCounted(10);
    EXPECT_GT(process.gpuLaunches[0], 800);
}

TEST(Course, TheOuterOfTwoLoopsGivesTheOutlookOnceItHasSeenManyLaunches) {
    Course course;
    const auto clock = [] { return 0.0; };
    course.trip(1, 100, 1, clock);
    for (int launch = 0; launch < 20; ++launch) {
        EXPECT_EQ(course.outlook(1).has_value(), launch >= 16);
        course.launched();
    }
    course.trip(2, 5, 1, clock);
    EXPECT_DOUBLE_EQ(course.outlook(1).value_or(Outlook()).left, 99);
    course.leave(1);
    EXPECT_FALSE(course.outlook(1));
}

TEST(Dwindling, AnEliminationCountsForAThirdUntilItBeginsAgain) {
    Dwindling square;
    EXPECT_EQ(square.meanAhead(1000 * 1000, 999), 1);
    EXPECT_NEAR(square.meanAhead(999 * 999, 998), 1.0 / 3, 0.01);
    EXPECT_EQ(square.meanAhead(1000 * 1000, 999), 1);
    EXPECT_EQ(square.meanAhead(999 * 999, 998), 1);

    Dwindling line;
    line.meanAhead(1000, 999);
    EXPECT_NEAR(line.meanAhead(999, 998), 0.5, 0.01);
    EXPECT_EQ(line.meanAhead(999, 997), 1);
}

} // namespace
} // namespace aira::placement
