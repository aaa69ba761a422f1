#include "power/ledger.hpp"
#include "power/nvml.hpp"
#include "power/pacer.hpp"
#include "power/rapl.hpp"
#include "scheduler/power_cap.hpp"
#include "unit/daemon/temporary_folder.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

namespace aira::power {
namespace {

using testing::HasSubstr;
using Kind = Limit::Kind;

TEST(Goal, TakesWordsAsPeopleWriteThem) {
    EXPECT_TRUE(parseGoal(" Fastest\r\n")->isPlain());
    EXPECT_TRUE(parseGoal("least time")->isPlain());
    for (const char* text : {"edp", "least energy-delay", "energy × delay"})
        EXPECT_EQ(parseGoal(text)->objective, Objective::EnergyDelay) << text;
    EXPECT_EQ(parseGoal("Fastest,  under 150 W on the GPU\r\n")->text, "Fastest under 150 W on the GPU");
    EXPECT_EQ(parseGoal("most throughput per watt²")->objective, Objective::ThroughputPerWattSquared);
    const Goal goal = parseGoal("least energy within 10 ms a call, under 0.3kW on the GPU and under 2 J").value();
    EXPECT_EQ(goal.objective, Objective::Energy);
    EXPECT_EQ(goal.limits,
              (std::vector<Limit>{{Kind::Seconds, 0.01}, {Kind::Watts, 300, Rail::Gpu}, {Kind::Joules, 2}}));
}

TEST(Goal, AMistakeIsNamedAndTheSyntaxShown) {
    for (const auto& [text, words] : {std::pair("", "at its end"),
                                      {"most energy", "at 'energy'"},
                                      {"fastest 150 W", "at '150'"},
                                      {"fastest under -5 W", "above 0"},
                                      {"fastest under nan W", "above 0"},
                                      {"fastest under 5 volts", "at 'volts'"},
                                      {"fastest under 5 W a call", "at 'a'"}})
        EXPECT_THAT(parseGoal(text).error(), testing::AllOf(HasSubstr(words), HasSubstr("'under 150 W'"))) << text;
    EXPECT_THAT(parseGoal(std::string(kLongestGoal + 1, ' ')).error(), HasSubstr("limit"));
}

TEST(Judge, EachGoalHasItsOwnFavourite) {
    const std::array points{Point{1, {100, 400}}, Point{1.3, {100, 150}}, Point{2, {50, 80}}, Point{4, {20, 60}}};
    const auto favourite = [&](const char* text) {
        const Goal goal = parseGoal(text).value();
        const Judge judge(goal, {15, 55});
        return std::ranges::max_element(points, [&](auto& a, auto& b) { return judge.advantage(b, a) > 1; }) -
               points.begin();
    };
    EXPECT_EQ(favourite("fastest"), 0);
    EXPECT_EQ(favourite("edp"), 1);
    EXPECT_EQ(favourite("least energy"), 2);
    EXPECT_EQ(favourite("throughput per watt2"), 3);
    EXPECT_EQ(favourite("least energy within 1.5 s"), 1);
    EXPECT_EQ(favourite("fastest under 220 W"), 1) << "with rests, it beats the one that needs none";
    EXPECT_EQ(favourite("fastest under 120 W on the CPU"), 0);
    EXPECT_EQ(favourite("fastest within 1.1 s, under 100 W"), 0) << "the first limit outranks the second";
    EXPECT_EQ(favourite("fastest under 10 W"), 3) << "the nearest";
    EXPECT_EQ(favourite("least energy within 1 ms"), 0) << "the nearest";
}

TEST(Judge, SaysWhatAMissComesTo) {
    const Goal goal = parseGoal("fastest under 100 W within 2 s").value();
    EXPECT_EQ(Judge(goal, {20, 30}).miss({1, {40, 100}}), std::nullopt);
    EXPECT_EQ(Judge(goal, {20, 30}).miss({1, {100, 100}}), "3 s a call");
    EXPECT_EQ(Judge(goal, {50, 60}).miss({1, {100, 100}}), "200 W");
}

TEST(Ledger, TellsApartActivitiesThatAreFarShorterThanAReading) {
    std::mt19937 random(1);
    Usage light{{100, 100}};
    Usage heavy{{100, 100}};
    Ledger ledger;
    for (int window = 0; window < 400; ++window) {
        const double share = random() / 0x1p32;
        ledger.charge(light, 0.25 * share);
        ledger.charge(heavy, 0.25 * (1 - share));
        ledger.close({std::nullopt, 0.25 * std::lerp(500, 80, share)});
    }
    EXPECT_NEAR(light.watts.gpu, 80, 15);
    EXPECT_NEAR(heavy.watts.gpu, 500, 25);
    EXPECT_EQ(heavy.watts.cpu, 100);
    EXPECT_TRUE(heavy.isMeasured(Rail::Gpu) && !heavy.isMeasured());
}

/// The average watts of a minute of launches, on a GPU whose counter moves ten times a second.
double pacedWatts(const Goal& goal, double launchSeconds, double busyWatts, double idleWatts) {
    Usage busy{{10, 350}};
    Usage idle{{10, 75}};
    Ledger ledger;
    Pacer pacer;
    double now = 0;
    double joules = 0;
    double shown = 0;
    double read = 0;
    const auto pass = [&](Usage& usage, double seconds, double watts) {
        const double tick = std::floor((now + seconds) * 10) / 10;
        shown = tick > now ? joules + watts * (tick - now) : shown;
        now += seconds;
        joules += watts * seconds;
        ledger.charge(usage, seconds);
        pacer.enter(goal, seconds, {0, usage.watts.gpu * seconds});
        if (ledger.seconds() >= 0.25) {
            const double expected = ledger.expectedJoules().gpu;
            pacer.enter(goal, 0, {0, ledger.close({std::nullopt, shown - std::exchange(read, shown)}).gpu - expected});
        }
    };
    while (now < 60) {
        pass(busy, launchSeconds, busyWatts);
        pass(idle, pacer.rest(Judge(goal, idle.watts), launchSeconds), idleWatts);
    }
    return joules / now;
}

TEST(Pacer, HoldsTheAverageWhateverItExpectedAtFirst) {
    std::mt19937 random(2);
    const auto between = [&](double low, double high) { return low * std::pow(high / low, random() / 0x1p32); };
    for (int round = 0; round < 30; ++round) {
        const double limit = between(160, 300);
        const Goal goal{Objective::Time, {{Kind::Watts, limit, Rail::Gpu}}};
        EXPECT_NEAR(pacedWatts(goal, between(3e-3, 0.3), between(320, 700), between(50, 130)), limit, 0.03 * limit);
    }
    EXPECT_NEAR(pacedWatts(*parseGoal("fastest under 600 W on the GPU"), 0.01, 400, 100), 400, 1) << "no needless rest";
    EXPECT_NEAR(pacedWatts(*parseGoal("fastest within 20 ms, under 120 W on the GPU"), 0.01, 400, 100), 250, 5);
}

class Powercap : public testing::Test {
protected:
    void zone(const std::string& folder, const std::string& name, const std::string& microjoules) const {
        tree_.write(folder + "/name", name + "\n");
        tree_.write(folder + "/max_energy_range_uj", "262143328850\n");
        tree_.write(folder + "/energy_uj", microjoules + "\n");
    }

    TemporaryFolder tree_;
};

TEST_F(Powercap, AddsPackagesAndTheirMemoryAcrossAWrap) {
    const auto set = [&](const char* first, const char* others) {
        tree_.write("intel-rapl/enabled", "1\n");
        zone("intel-rapl:0", "package-0", first);
        for (const auto& [folder, name] : {std::pair("intel-rapl:0:0", "core"),
                                           {"intel-rapl:0:1", "dram"},
                                           {"intel-rapl:1", "package-1"},
                                           {"intel-rapl:2", "psys"},
                                           {"intel-rapl-mmio:0", "package-0"}})
            zone(folder, name, others);
    };
    set("262142328850", "5000000");
    Rapl rapl(tree_.path());
    set("2000000", "15000000");
    EXPECT_DOUBLE_EQ(rapl.takeJoules().value(), 3 + 10 + 10);
    EXPECT_EQ(rapl.takeJoules(), 0);
}

TEST_F(Powercap, APartNeverPassesForTheWhole) {
    EXPECT_FALSE(Rapl(tree_.path() + "/absent").takeJoules());
    zone("intel-rapl:0", "package-0", "1");
    zone("intel-rapl:1", "package-1", "1");
    Rapl rapl(tree_.path());
    zone("intel-rapl:1", "package-1", "");
    EXPECT_FALSE(rapl.takeJoules());
    EXPECT_FALSE(Rapl(tree_.path()).takeJoules());
    zone("intel-rapl:1", "package-1", "9");
    EXPECT_FALSE(rapl.takeJoules()) << "it does not know what that package had used before";
    EXPECT_EQ(rapl.takeJoules(), 0);
}

TEST(GpuMeter, PrefersTheCounterAndFallsBackOnThePower) {
    EXPECT_EQ(GpuMeter("", FAKE_NVML).takeJoules(2), 143);
    EXPECT_EQ(GpuMeter("GPU-0123abcd-0000-1111-2222-000000000002", FAKE_NVML).takeJoules(2), 5);
    EXPECT_FALSE(GpuMeter("GPU-0123abcd-0000-1111-2222-000000000001", FAKE_NVML).takeJoules(2));
    EXPECT_FALSE(GpuMeter("", "no such library").takeJoules(2));
}

TEST(PowerCap, HoldsAMachineWhoseReadingsLagToItsBudget) {
    for (const double budget : {250.0, 400.0, 600.0}) {
        airad::PowerCap cap;
        cap.setBudget(budget);
        double lagging = 0;
        double sum = 0;
        for (int step = 0; step < 300; ++step) {
            const double watts = 150 + (5 * cap.narrowed({.threads = 16}).threads + 500) / (1 + cap.rest());
            lagging = std::lerp(lagging, watts, 0.3);
            cap.observe(lagging, 0.2);
            sum += step >= 100 ? watts : 0;
        }
        EXPECT_NEAR(sum / 200, budget, 0.02 * budget);
        cap.setBudget(0);
        EXPECT_EQ(cap.narrowed({.threads = 16}).threads, 16);
    }
}

} // namespace
} // namespace aira::power
