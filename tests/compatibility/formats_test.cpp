/// Files as each release wrote them. They must go on meaning the same, so they are never brought up to date.
#include "components/time_model.hpp"
#include "config/config.hpp"
#include "dispatch/placement/start_times.hpp"
#include "dispatch/tuning/record.hpp"
#include "predictor/model.hpp"
#include "predictor/model_file.hpp"
#include "predictor/sealed_file.hpp"
#include "report/advice.hpp"
#include "train/flag_profile.hpp"
#include "train/profile.hpp"
#include "unit/daemon/temporary_folder.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <sstream>

namespace aira {
namespace {

const std::string kRelease = STORED "/0.1/";

std::string stored(const char* name) {
    return readWholeFile(kRelease + name, 1 << 20).value();
}

TEST(Stored, Configuration) {
    const airad::Config config = airad::parseConfig(stored("airad.json"), "etc/airad.json").value();
    EXPECT_EQ(config.policy, "share+select");
    EXPECT_EQ(config.cores, 6);
    EXPECT_EQ(config.model, "etc/small.model");
    EXPECT_EQ(config.highPriorityUsers, (std::vector<uid_t>{0, 1234}));
    EXPECT_EQ(config.highPriorityGroups, std::vector<gid_t>{4});
    EXPECT_EQ(config.maxClientsPerUser, 50);
    EXPECT_TRUE(config.logClients);
}

TEST(Stored, Profile) {
    const train::Profile profile = train::readProfiles({kRelease + "profile.csv"}).value();
    ASSERT_EQ(profile.size(), 2U);
    EXPECT_EQ(profile[0].command, "./solver \"a,b\"");
    EXPECT_EQ(profile[0].kernel, "solver.c:21");
    EXPECT_EQ(profile[0].features.workItems, 10);
    EXPECT_EQ(profile[0].features.cpuThreads, 18);
    EXPECT_EQ(profile[0].features.atomics, 21);
    EXPECT_EQ(profile[0].measured.cpuSeconds, 0.25);
    EXPECT_EQ(profile[0].measured.gpuSeconds, 1.5e-5);
    EXPECT_EQ(profile[1].program, "=odd");
    EXPECT_EQ(profile[1].device, "emu");
}

/// A model's weights correct the roofline estimate, so a change to that or to the inputs also calls for a new version.
TEST(Stored, Model) {
    const Features features = train::readProfiles({kRelease + "profile.csv"}).value().at(1).features;
    const Prediction times = Model::load(kRelease + "small.model").value().predict(features);
    EXPECT_NEAR(times.cpuSeconds, 4.4620702e-6, 1e-11);
    EXPECT_NEAR(times.gpuSeconds, 1.4423643e-5, 1e-11);
}

TEST(Stored, ModelWithRates) {
    const Rates rates = parseNetwork(stored("rates.model")).value().rates;
    EXPECT_EQ(rates.forkSeconds, 1.2e-6);
    EXPECT_EQ(rates.gpuMemoryBandwidth, 2.7e12);
    EXPECT_EQ(rates.gpuAtomicSeconds, 2.5e-11);
}

TEST(Stored, HistoryWithMeans) {
    const TemporaryFolder folder;
    folder.write("000000000000002a-cbf29ce484222325-v1.timings", stored("mean.timings"));
    EXPECT_EQ(placement::History(folder.path(), "").load(42).value().sizes.at({20, 16}).meanLastRun, 3e-4);
}

TEST(Stored, History) {
    const TemporaryFolder folder;
    folder.write("000000000000002a-cbf29ce484222325-v1.timings", stored("kernel.timings"));
    const placement::KernelTimings timings = placement::History(folder.path(), "").load(42).value();
    EXPECT_EQ(timings.toll, 0.125);
    EXPECT_EQ(timings.secondsSinceGpu, 2);
    EXPECT_EQ(timings.secondsSinceCpu, 0.5);
    ASSERT_EQ(timings.sizes.size(), 2U);
    const placement::SizeTimings& size = timings.sizes.at({20, 16});
    EXPECT_EQ(size.launchesLastRun, 300U);
    EXPECT_EQ(size.cpu.median(), 2e-10);
    EXPECT_EQ(size.gpu.median(), 4e-12);
}

TEST(Stored, StartTimes) {
    const TemporaryFolder folder;
    folder.write("0000000000000000-cbf29ce484222325-v1.starts", stored("gpu.starts"));
    EXPECT_EQ(placement::StartTimes::load(placement::History(folder.path(), "")).value().expected(1798761700), 1.25);
}

TEST(Stored, Tuning) {
    const tuning::Record record =
        unseal(tuning::kRecordFile.format, stored("kernel.tuning")).and_then(tuning::parseRecord).value();
    EXPECT_EQ(record.budget.secondsLost, 0.25);
    EXPECT_EQ(record.usages.at(tuning::kOnDevice).watts.gpu, 410);
    const tuning::Findings& findings = record.sizes.at({11, 16});
    EXPECT_EQ(findings.best, (tuning::Option{40, 8, tuning::Placement::Spread}));
    EXPECT_EQ(findings.times.at(findings.best).median(), 0.5);
}

TEST(Stored, FlagProfileAndModel) {
    const train::FlagSample sample = train::readFlagProfiles({kRelease + "flags.csv"}).value().at(0);
    EXPECT_EQ(sample.example.shape[flags::Restricted], 13);
    EXPECT_EQ(sample.example.gains[5], std::log(2));
    const flags::FlagModel model = flags::loadFlagModel(kRelease + "flags.model").value();
    EXPECT_EQ(flags::versionName(model.choose({}, 1, flags::flagSetsUpTo(flags::Isa::V3)).at(0)),
              "base-O2-vec-fma-restrict");
}

TEST(Stored, TimingsOfVariants) {
    const auto models = unseal(components::kVariantsFile.format, stored("component.variants"))
                            .and_then(components::TimeModel::parse)
                            .value();
    aira_call call{};
    call.work = 1500;
    const auto serial = models.at("serial").estimate({}, call);
    EXPECT_DOUBLE_EQ(serial.seconds, 0.0015);
    EXPECT_TRUE(serial.measured);
    EXPECT_FALSE(models.at("emulated").estimate({}, call).measured);
}

TEST(Stored, Trace) {
    std::istringstream trace(stored("trace.jsonl"));
    const report::Summary summary = report::summarise(trace).value();
    EXPECT_EQ(summary.damage.describe(), "");
    EXPECT_EQ(summary.seconds, 4);
    ASSERT_EQ(summary.kernels.size(), 3U);
    EXPECT_EQ(summary.kernels[1].name, "solver.c:21");
    EXPECT_EQ(summary.kernels[1].transferSeconds, 0.25);
    EXPECT_EQ(summary.kernels[1].bytesToDevice, 8 << 20);
    EXPECT_EQ(summary.hostAccesses.at(0).offset, 0x1234U);
    EXPECT_EQ(report::advise(summary).at(0).change, "Make solver.c:9 fit for the GPU");
}

} // namespace
} // namespace aira
