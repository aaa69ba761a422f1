#include "predictor/model_file.hpp"
#include "predictor/roofline.hpp"
#include "predictor/sealed_file.hpp"
#include "train/calibration.hpp"
#include "train/csv.hpp"
#include "train/evaluation.hpp"
#include "train/profiler.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <sstream>

namespace aira::train {
namespace {

using testing::HasSubstr;

/// Timings from a made-up machine, on which calls are dear on the CPU and branches on the GPU.
Profile madeUpProfile(int programs, int samplesEach, unsigned seed = 1) {
    std::mt19937 random(seed);
    const auto between = [&](double low, double high) { return low * std::pow(high / low, random() / 0x1p32); };
    Profile profile;
    for (int i = 0; i < programs * samplesEach; ++i) {
        Features f;
        f.numInst = f.instructions = std::round(between(10, 1e4));
        f.funcCalls = f.numInst * between(0.001, 0.1);
        f.condBranches = f.numInst * between(0.01, 0.3);
        f.memoryBytes = 16;
        f.workItems = f.deviceItems = std::round(between(10, 1e7));
        f.memoryTx = 16 * f.workItems;
        f.cpuThreads = 16;
        const Prediction ideal = roofline(f);
        profile.push_back({"program" + std::to_string(i % programs),
                           "./run",
                           "k.c:1",
                           "gpu",
                           f,
                           {ideal.cpuSeconds * (2 + 100 * f.funcCalls / f.numInst),
                            ideal.gpuSeconds * (1 + 30 * f.condBranches / f.numInst)}});
    }
    return profile;
}

const Network& trainedNetwork() {
    static const Network network = fit(madeUpProfile(4, 30), {}).value();
    return network;
}

TEST(Fit, TheExportedNetworkPredictsSamplesThatItHasNotSeen) {
    const Model model(std::make_shared<Network>(parseNetwork(formatNetwork(trainedNetwork())).value()));
    const Evaluation evaluation = scoreModel(madeUpProfile(4, 30, 2), model).value();
    EXPECT_GT(evaluation.scores[2].error->cpuSeconds, 2) << "the roofline alone should be far off";
    EXPECT_LT(evaluation.scores.back().error->cpuSeconds, 1.1);
    EXPECT_LT(evaluation.scores.back().error->gpuSeconds, 1.1);
}

TEST(Fit, TheRatesOfAnotherMachineAreFoundAndKept) {
    Rates elsewhere;
    elsewhere.cyclesPerSecond /= 3;
    elsewhere.gpuLaunchSeconds *= 2;
    Profile profile = madeUpProfile(4, 60);
    for (Sample& sample : profile)
        sample.measured = roofline(sample.features, elsewhere);
    profile[5].measured.gpuSeconds *= 30;
    const Rates found = parseNetwork(formatNetwork(fit(profile, {.networks = 1}).value()))->rates;
    EXPECT_NEAR(found.cyclesPerSecond / elsewhere.cyclesPerSecond, 1, 0.05);
    EXPECT_NEAR(found.gpuLaunchSeconds / elsewhere.gpuLaunchSeconds, 1, 0.05);
    EXPECT_NEAR(found.cpuAtomicSeconds / Rates().cpuAtomicSeconds, 1, 1e-6) << "no sample has atomics";
}

TEST(Fit, TheSeedDecidesTheResult) {
    const Profile profile = madeUpProfile(2, 10);
    const auto withSeed = [&](unsigned seed) { return formatNetwork(*fit(profile, {.networks = 1, .seed = seed})); };
    EXPECT_EQ(withSeed(1), withSeed(1));
    EXPECT_NE(withSeed(1), withSeed(2));
}

TEST(Fit, UnusableSamplesAreAnErrorAndNeverAModel) {
    EXPECT_THAT(fit(madeUpProfile(1, 3), {}).error(), HasSubstr("too few samples"));
    Profile profile(20, madeUpProfile(1, 1)[0]);
    EXPECT_THAT(fit(profile, {}).error(), HasSubstr("same features"));
    profile = madeUpProfile(1, 20);
    EXPECT_THAT(fit(profile, {.hidden = 100}).error(), HasSubstr("hidden neurons"));
    profile[3].measured.cpuSeconds = 1e200;
    EXPECT_THAT(fit(profile, {}).error(), HasSubstr("absurd"));
    profile[3].device = "emu";
    EXPECT_THAT(fit(profile, {}).error(), HasSubstr("emulated"));
}

TEST(Calibrate, FindsHowAnotherMachineDiffersDespiteAFewBadSamples) {
    Network elsewhere = trainedNetwork();
    elsewhere.speeds = {{0.3, 5, 1}, {2, 0.1, 0.1}};
    Profile samples = madeUpProfile(1, 40, 3);
    for (Sample& sample : samples)
        sample.measured = evaluate(elsewhere, sample.features);
    const Profile clean = samples;
    for (const int disturbed : {3, 17, 29})
        samples[disturbed].measured.cpuSeconds *= 20;

    Network calibrated = trainedNetwork();
    calibrated.speeds = calibrate(calibrated, samples).value();
    const Model model(std::make_shared<Network>(parseNetwork(formatNetwork(calibrated)).value()));
    const Prediction error = *scoreModel(clean, model)->scores.back().error;
    EXPECT_LT(std::max(error.cpuSeconds, error.gpuSeconds), 1.05);
    EXPECT_NEAR(calibrated.speeds.cpu.arithmetic, 5, 0.3);
    EXPECT_THAT(calibrate(calibrated, madeUpProfile(1, 3)).error(), HasSubstr("too few"));
}

TEST(Progress, ATerminalGetsABarThatEachLineReplaces) {
    std::ostringstream progress;
    const auto done = [](const std::string&) { return tl::expected<std::string, std::string>("done"); };
    EXPECT_TRUE(runBatch({.commands = {"a", "b"}, .showsBar = true}, progress, done));
    EXPECT_THAT(progress.str(),
                testing::MatchesRegex(R"(\[-{30}\] 0%.*K\[1/2\] a: done.\[#{15}-{15}\] 50%.*K\[2/2\] b: done.)"));
    EXPECT_THAT(progressBar(1, 3, 19.2), testing::EndsWith("33%, about 20 s left"));
}

TEST(Evaluate, TheTreeFindsAThresholdInTheWorkItems) {
    Profile profile = madeUpProfile(4, 60);
    std::vector<double> items;
    for (const Sample& sample : profile)
        items.push_back(sample.features.workItems);
    std::ranges::sort(items);
    for (Sample& sample : profile)
        sample.measured = {1, sample.features.workItems > items[items.size() / 2] ? 0.1 : 10};
    FitOptions quick;
    quick.networks = 1;
    const Evaluation evaluation = crossValidate(profile, quick).value();
    EXPECT_GT(std::ranges::find(evaluation.scores, "Grewe's tree", &Score::name)->resident.right, 0.95);
}

TEST(Evaluate, AProgramIsPredictedByNetworksThatNeverSawIt) {
    // Its GPU times follow no rule that the other program could teach.
    Profile profile = madeUpProfile(2, 15);
    for (Sample& sample : profile) {
        sample.features.cyclComp = sample.program == "program0" ? 50 : 1;
        sample.measured.gpuSeconds *= sample.features.cyclComp;
    }
    const FitOptions options{.networks = 1};
    const Model sawAll(std::make_shared<Network>(*fit(profile, options)));
    EXPECT_LT(scoreModel(profile, sawAll)->scores.back().error->gpuSeconds, 1.5);
    EXPECT_GT(crossValidate(profile, options)->scores.back().error->gpuSeconds, 10);
    EXPECT_THAT(crossValidate(madeUpProfile(1, 20), {}).error(), HasSubstr("two or more"));
}

TEST(Predict, AnyFeaturesGiveFinitePositiveTimes) {
    const std::array values{0.0, -1.0, 1.0, 1e-300, 1e300, HUGE_VAL, std::nan("")};
    std::mt19937 random(5);
    for (const Model& model : {Model(), Model(std::make_shared<Network>(trainedNetwork()))}) {
        for (int i = 0; i < 2000; ++i) {
            Features features;
            for (const FeatureField& field : kFeatureFields)
                features.*field.member = values[random() % values.size()];
            const Prediction prediction = model.predict(features);
            ASSERT_TRUE(std::isnormal(prediction.cpuSeconds) && prediction.cpuSeconds > 0);
            ASSERT_TRUE(std::isnormal(prediction.gpuSeconds) && prediction.gpuSeconds > 0);
        }
    }
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

TEST(ModelFile, DamageOfAnyKindIsRefused) {
    const std::string text = formatNetwork(trainedNetwork());
    for (std::size_t at = 0; at + 1 < text.size(); at += 53) {
        EXPECT_FALSE(parseNetwork(text.substr(0, at))) << "cut at " << at;
        std::string flipped = text;
        flipped[at] ^= 1;
        EXPECT_FALSE(parseNetwork(flipped)) << "flipped at " << at;
    }
    EXPECT_THAT(parseNetwork(replaced(text, "aira-model 1", "aira-model 9")).error(), HasSubstr("version 9"));
    EXPECT_THAT(Model::load("/").error(), HasSubstr("not a regular file"));
    EXPECT_THAT(Model::load("no such.model").error(), HasSubstr("no such.model"));
}

TEST(ModelFile, AGoodChecksumDoesNotExcuseABadShape) {
    Network network = trainedNetwork();
    network.layers.pop_back();
    EXPECT_THAT(parseNetwork(formatNetwork(network)).error(), HasSubstr("last layer"));
    network = trainedNetwork();
    network.layers[1].weights[0] = std::nan("");
    EXPECT_THAT(parseNetwork(formatNetwork(network)).error(), HasSubstr("not finite"));
    const std::string body = unseal({"aira-model", 1}, formatNetwork(trainedNetwork())).value();
    EXPECT_THAT(parseNetwork(seal({"aira-model", 1}, replaced(body, "tanh", "relu"))).error(), HasSubstr("misplaced"));
}

TEST(ModelFile, WindowsLineEndsAreNoDamage) {
    EXPECT_TRUE(parseNetwork("\xEF\xBB\xBF" + replaced(formatNetwork(trainedNetwork()), "\n", "\r\n")));
}

TEST(ProfileFile, AnyTextSurvives) {
    Profile profile = madeUpProfile(1, 1);
    profile[0].program = "=cmd()";
    profile[0].command = "'./my solver' \"a,b\";\nx";
    const std::string text = formatProfile(profile);
    EXPECT_THAT(text, HasSubstr(",'=cmd(),"));
    const Sample read = parseProfile(text)->at(0);
    EXPECT_EQ(read.program, profile[0].program);
    EXPECT_EQ(read.command, profile[0].command);
}

TEST(ProfileFile, WhatSpreadsheetsSaveLoadsLikeTheOriginal) {
    Profile profile = madeUpProfile(2, 2);
    for (Sample& sample : profile)
        sample.command = sample.kernel = "k";
    const std::string text = formatProfile(profile);
    std::string utf16 = "\xFF\xFE";
    for (const char c : replaced(text, ",", "\t"))
        utf16 += {c, '\0'};

    for (const std::string& variant :
         {"\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"), utf16,
          "sep=;\n" + replaced(replaced(text, ",", ";"), ".", ","), "Timings, June\n\n" + text + ",,,\n\n",
          replaced(replaced(text, ",", " , "), "cpu_seconds", "CPU Seconds"), replaced(text, "\n", ",\n")}) {
        const auto read = parseProfile(variant);
        ASSERT_TRUE(read) << read.error();
        EXPECT_EQ(formatProfile(*read), text);
    }
    EXPECT_EQ(parseProfile(text + "\xEF\xBB\xBF" + text)->size(), 2 * profile.size());
}

TEST(ProfileFile, MistakesAreNamedWithTheirLine) {
    const std::string text = formatProfile(madeUpProfile(1, 1));
    const std::string withoutLastCell = text.substr(0, text.rfind(','));
    EXPECT_THAT(parseProfile(withoutLastCell + ",nan\n").error(), HasSubstr("line 2: gpu_seconds is \"nan\""));
    EXPECT_THAT(parseProfile(withoutLastCell + ",0\n").error(), HasSubstr("above 0"));
    EXPECT_THAT(parseProfile(withoutLastCell).error(), HasSubstr("line 2: 27 cells"));
    EXPECT_THAT(parseProfile(replaced(text, "\n1,", "\n2,")).error(), HasSubstr("version \"2\""));
    EXPECT_THAT(parseProfile(replaced(text, "int_ops", "x")).error(), HasSubstr("int_ops"));
    EXPECT_THAT(parseProfile(replaced(text, ",gpu,", ",tpu,")).error(), HasSubstr("line 2: device"));
    EXPECT_THAT(parseProfile("a,b\n1,2\n").error(), HasSubstr("not a profile"));
}

TEST(Csv, HugeCellsAndRowsTakeNoLongerThanReadingThem) {
    EXPECT_EQ(parseCsv("a" + std::string(3'000'000, '"'), ',')->at(0).cells.at(0).size(), 3'000'001U);
    EXPECT_THAT(parseCsv(std::string(20'000, ','), ',').error(), HasSubstr("limit of 16384 cells"));
    EXPECT_FALSE(csvNumber(std::string(2000, '0'), '.'));
}

TEST(Csv, ThousandsAreGroupedInThreesOrNotAtAll) {
    EXPECT_EQ(csvNumber("1,234,567.5", '.'), 1234567.5);
    EXPECT_EQ(csvNumber("1.234,5", ','), 1234.5);
    EXPECT_EQ(csvNumber("1 234", ','), 1234);
    EXPECT_EQ(csvNumber("1,5E-05", ','), 1.5e-5);
    for (const char* text : {"1,5", "0,123", "1234,567", "12,34,567", ",123", "", "1x"})
        EXPECT_EQ(csvNumber(text, '.'), std::nullopt) << text;
}

TEST(Profiler, LaunchesOfOneSizeBecomeOneSampleWithoutTheirOutliers) {
    Features features;
    features.workItems = 100;
    features.instructions = 10;
    TracedRun onDevice{{"stays.c:1", "cpu", "", 5, 2, 1, {}}};
    TracedRun onCpu;
    for (const double factor : {50, 1, 1}) {
        onDevice.push_back({"k.c:1", "gpu", "", 100, 1, 0.001 * factor, features});
        onCpu.push_back({"k.c:1", "cpu", "", 100, 8, 0.02 * factor, {}});
    }
    onDevice.push_back({"k.c:1", "gpu", "", 777, 1, 1, features}); // The other run had no such launch.

    const Profile profile = pairRuns(onDevice, onCpu);
    ASSERT_EQ(profile.size(), 1);
    EXPECT_DOUBLE_EQ(profile[0].measured.cpuSeconds, 0.02);
    EXPECT_DOUBLE_EQ(profile[0].measured.gpuSeconds, 0.001);
    EXPECT_EQ(profile[0].features.cpuThreads, 8);
}

TEST(Profiler, AFirstLaunchByItselfCountsOnlyIfItIsExpectedToBeLong) {
    const auto samples = [](double instructions, double cpuSeconds) {
        const Features features{.workItems = 100, .instructions = instructions};
        return pairRuns({{"k.c:1", "gpu", "", 100, 1, 0.001, features}}, {{"k.c:1", "cpu", "", 100, 8, cpuSeconds, {}}})
            .size();
    };
    for (const double cpuSeconds : {1e-6, 1.0}) {
        EXPECT_EQ(samples(10, cpuSeconds), 0);
        EXPECT_EQ(samples(1e7, cpuSeconds), 1);
    }
}

TEST(Profiler, FindingTheDataIsLeftOutOfTheFirstLaunchAtEachSize) {
    std::stringstream trace;
    for (const int iterations : {1, 1000, 1000})
        trace << R"({"event":"launch","kernel":"k.c:1","device":"gpu","reason":"","threads":1,"seconds":3,)"
              << R"("kernel_seconds":1,"iterations":)" << iterations << "}\n";
    const TracedRun run = readTrace(trace).value();
    ASSERT_EQ(run.size(), 3);
    EXPECT_NEAR(run[0].seconds, 1, 1e-3);
    EXPECT_NEAR(run[1].seconds, 1, 1e-3);
    EXPECT_EQ(run[2].seconds, 3);
}

TEST(Profiler, ArgumentsStayText) {
    EXPECT_EQ(quoteCommand({"./a b", "--n=3", "", "it's", "$(x)"}), R"sh('./a b' --n=3 '' 'it'\''s' '$(x)')sh");
}

} // namespace
} // namespace aira::train
