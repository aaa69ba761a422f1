#include "components/chain_plan.hpp"
#include "components/overheads.hpp"
#include "components/selector.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

namespace aira::components {
namespace {

aira_component looksUp(int lookup) {
    return {AIRA_COMPONENT_VERSION, "test", 0, nullptr, nullptr, lookup, nullptr};
}

aira_call callOf(double work) {
    aira_call call{};
    call.work = work;
    return call;
}

TimeModel trained(int lookup) {
    TimeModel model;
    for (int round = 0; round < 2; ++round) {
        model.record({100, {}, 1}, lookup);
        model.record({1000, {}, 4}, lookup);
    }
    return model;
}

TEST(TimeModel, EachLookupAnswersWhereItShould) {
    const auto seconds = [](int lookup, double work) {
        return trained(lookup).estimate(looksUp(lookup), callOf(work)).seconds;
    };
    EXPECT_EQ(seconds(AIRA_EXACT, 100), 1);
    EXPECT_EQ(seconds(AIRA_EXACT, 101), 0);
    EXPECT_EQ(seconds(AIRA_NEAREST, 2000), 8);
    EXPECT_EQ(seconds(AIRA_CONVEX, 400), 2);
    EXPECT_EQ(seconds(AIRA_CONVEX, 2000), 0);
    aira_component custom = looksUp(AIRA_CUSTOM);
    custom.predict = [](const aira_sample* samples, std::size_t count, const aira_call* call) {
        return samples[count - 1].seconds + call->work;
    };
    EXPECT_EQ(trained(AIRA_CUSTOM).estimate(custom, callOf(3)).seconds, 7);
}

TEST(TimeModel, AbsurdMeasurementsGiveFiniteEstimates) {
    TimeModel model;
    model.record({1, {}, 1e308}, AIRA_NEAREST);
    EXPECT_DOUBLE_EQ(model.estimate({}, callOf(1e308)).seconds, 1e60);
}

TEST(TimeModel, SurvivesItsFileAndNoticesAnyCut) {
    const auto load = [](std::string_view file) {
        return unseal(kVariantsFile.format, file).and_then(TimeModel::parse);
    };
    const std::string body = TimeModel::serialise({{"one", trained(AIRA_NEAREST)}});
    const std::string text = seal(kVariantsFile.format, body);
    EXPECT_EQ(TimeModel::serialise(load(text).value()), body);
    EXPECT_FALSE(TimeModel::parse(body.substr(0, body.rfind('\n', body.size() - 2))));
    for (std::size_t length = 0; length + 1 < text.size(); ++length)
        EXPECT_FALSE(load(text.substr(0, length))) << length;
}

TEST(Selector, LearnsWhichVariantSuitsWhichSizeAtLittleCost) {
    const std::vector<std::function<double(double)>> variants{[](double n) { return 1e-9 * n * n; },
                                                              [](double n) { return 2e-5 + 1e-7 * n; },
                                                              [](double n) { return 2e-3 + 1e-9 * n; }};
    std::vector<TimeModel> models(variants.size());
    Selector selector;
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    double spent = 0;
    double least = 0;
    for (int call = 0; call < 20000; ++call) {
        const double n = 10 << random() % 14;
        std::vector<Option> options;
        options.reserve(models.size());
        for (const TimeModel& model : models)
            options.push_back({model.estimate(looksUp(AIRA_NEAREST), callOf(n))});
        const std::size_t chosen = selector.choose(options).option;
        const double seconds = variants[chosen](n);
        models[chosen].record({n, {}, seconds}, AIRA_NEAREST);
        selector.ran(seconds);
        spent += call >= 10000 ? seconds : 0;
        least += call >= 10000 ? std::min({variants[0](n), variants[1](n), variants[2](n)}) : 0;
    }
    EXPECT_LT(spent, 1.06 * least);
}

TEST(Selector, PaysForAStartOnceTheSavingsForgoneMatchIt) {
    Selector selector;
    const std::vector<Option> options{{{0.01, 0, true}, 0}, {{0.001, 0, true}, 0.5}};
    int calls = 0;
    for (; selector.choose(options).option == 0; ++calls)
        selector.ran(0.01);
    EXPECT_EQ(calls, 55);

    Selector sampling;
    for (calls = 0; sampling.choose(options).option == 0; calls += 11) {
        sampling.ran(0.01);
        sampling.repeat(10, 0.01);
    }
    EXPECT_EQ(calls, 55);
}

TEST(Selector, PaysEverMoreSeldomForAMoveThatDoesNotLast) {
    Selector selector;
    std::vector<Option> options{{{1.25, 0, true}, 0}, {{0.25, 0, true}, 4}};
    const auto callsUntilMove = [&] {
        int calls = 1;
        while (selector.choose(options).option == 0)
            ++calls;
        return calls;
    };
    for (const int calls : {4, 8, 16, 32, 64, 64})
        EXPECT_EQ(callsUntilMove(), calls);
    options[1].once = 0;
    for (int call = 0; call < 4; ++call)
        EXPECT_EQ(callsUntilMove(), 1);
    options[1].once = 4;
    EXPECT_EQ(callsUntilMove(), 4);
}

TEST(Overheads, CopiesAreLearnedBySizeAndAStartIsCheapAfterARunThatGained) {
    const auto nextRun = [](const Overheads& last) {
        TimeModel::Set models;
        last.addTo(models);
        models = TimeModel::parse(TimeModel::serialise(models)).value();
        Overheads next;
        next.takeFrom(models);
        EXPECT_TRUE(models.empty());
        return next;
    };
    Overheads first;
    first.copied(1e6, 0.01);
    EXPECT_DOUBLE_EQ(first.copySeconds(1e6, 1e10), 120e-6);
    first.copied(1e6, 300e-6);
    first.saves(4.5);
    first.saves(-HUGE_VAL);
    EXPECT_EQ(first.priceOfStart(0.5), 0.5);

    const Overheads second = nextRun(first);
    EXPECT_DOUBLE_EQ(second.copySeconds(1e6, 1e10), 300e-6);
    EXPECT_DOUBLE_EQ(second.copySeconds(1e9, 1e10), 0.10002);
    EXPECT_DOUBLE_EQ(second.priceOfStart(0.5), 0.05);
    EXPECT_EQ(nextRun(second).priceOfStart(0.5), 0.5);
}

TEST(ChainPlan, MovesDataForCallsThatPayOnlyTogetherAndKeepsItThroughOneThatLoses) {
    const std::vector<ChainArray> arrays{{5, 5}};
    const ChainCall gains{{{0, true}}, 4, 1};
    const ChainCall loses{{{0, true}}, 1, 2};
    EXPECT_EQ(planChain(arrays, std::vector{gains, gains}, 0), std::vector<bool>(2, false));
    EXPECT_EQ(planChain(arrays, std::vector{gains, gains, loses, gains, gains}, 0), std::vector<bool>(5, true));
    EXPECT_EQ(planChain(arrays, std::vector{gains, gains, loses, gains, gains}, 2), std::vector<bool>(5, false));
}

TEST(ChainPlan, GivesTheIdleSideThoseIndependentCallsThatItCanFinishInTime) {
    const IndependentCall even{3, 2, true};
    const IndependentCall slowOnHost{9, 2, true};
    const IndependentCall deviceOnly{HUGE_VAL, 2, true};
    EXPECT_EQ(planOverlap(std::vector{slowOnHost, even, deviceOnly}), (std::vector{true, false, true}));
    EXPECT_EQ(planOverlap(std::vector<IndependentCall>{{1, 5, false}, slowOnHost}), (std::vector{false, true}));
    EXPECT_TRUE(planOverlap(std::vector{slowOnHost, slowOnHost}).empty());
    EXPECT_TRUE(planOverlap(std::vector<IndependentCall>{{3e-5, 2e-5, true}, {3e-5, 2e-5, true}}).empty());
}

} // namespace
} // namespace aira::components
