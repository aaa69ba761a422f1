#include "device/fuser.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <numeric>
#include <random>

namespace aira {
namespace {

/// The steps that one kernel ran, by the number that each had for its parameters.
using Steps = std::vector<int>;

class RecordingDevice final : public Device {
public:
    std::vector<Steps> kernels;
    double secondsOfFusedStep = 0.5;
    DeviceStatus outcome;

    DeviceStatus launch(const DeviceEntry& entry, std::uint64_t, std::uint32_t, std::span<const std::byte> parameters,
                        double* seconds) override {
        aira_grids grids{};
        grids.steps = 1;
        if (entry.handle != nullptr) {
            std::memcpy(&grids, parameters.data(), sizeof grids);
            parameters = parameters.subspan(sizeof grids);
        }
        std::memcpy(kernels.emplace_back(grids.steps).data(), parameters.data(), grids.steps * sizeof(int));
        if (seconds != nullptr)
            *seconds = grids.steps > 1 ? grids.steps * secondsOfFusedStep : 1;
        return outcome;
    }

    [[nodiscard]] const DeviceInfo& info() const override { return info_; }
    [[nodiscard]] Mirror mirror() const override { return {}; }
    [[nodiscard]] bool survivesFork() const override { return true; }
    [[nodiscard]] bool survivesExit() const override { return true; }
    DeviceStatus back(DeviceAddress, std::size_t, std::size_t) override { return {}; }
    DeviceStatus unback(DeviceAddress, std::size_t) override { return {}; }
    DeviceStatus allocate(std::size_t, DeviceAddress&) override { return {}; }
    DeviceStatus release(DeviceAddress, std::size_t) override { return {}; }
    DeviceStatus resultBlock(std::size_t, ResultBlock&) override { return {}; }
    bool wire(std::byte*, std::size_t) override { return false; }
    bool unwire(std::byte*) override { return false; }
    DeviceStatus upload(std::span<const Transfer>) override { return {}; }
    DeviceStatus download(std::span<const Transfer>) override { return {}; }
    DeviceStatus copy(DeviceAddress, DeviceAddress, std::size_t) override { return {}; }
    DeviceStatus clear(DeviceAddress, std::size_t) override { return {}; }
    void invalidate(DeviceAddress, std::size_t) override {}
    DeviceStatus load(const aira_module&, const aira_variant&, DeviceEntry&) override { return {}; }
    void unload(const aira_module&) override {}
    DeviceStatus wait() override { return {}; }
    int host(const std::function<int(void*)>&) override { return 0; }
    void setPatient(bool) override {}
    void claimFault() override {}

private:
    DeviceInfo info_;
};

class Fusing : public testing::Test {
protected:
    /// From grid `from` to the other of 0 and 1.
    DeviceStatus step(DeviceAddress from) {
        Fuser::Step step{&alone_, 1, 1, &fused_, &sweep_};
        step.grids.from = from;
        step.grids.to = from == 0 ? 1 : 0;
        step.grids.rows = step.grids.columns = 1000;
        sources.push_back(from);
        const int number = static_cast<int>(sources.size()) - 1;
        return fuser.launchStep(step, std::as_bytes(std::span(&number, 1)));
    }

    void chain(int steps) {
        for (int number = 0; number < steps; ++number)
            ASSERT_TRUE(step(number % 2).ok());
        ASSERT_TRUE(fuser.wait().ok());
    }

    [[nodiscard]] std::vector<std::size_t> lengths() const {
        std::vector<std::size_t> found;
        for (const Steps& steps : std::exchange(device->kernels, {}))
            found.push_back(steps.size());
        return found;
    }

    RecordingDevice* device = new RecordingDevice;
    Fuser fuser{std::unique_ptr<Device>(device), true, [](int) {}};
    std::vector<DeviceAddress> sources;

private:
    aira_sweep sweep_{7, 64, 64, 1, 1, 0, 0, 0, 0, 0, 0, 0};
    DeviceEntry alone_{nullptr, {{}}};
    DeviceEntry fused_{&sweep_, {{}}};
};

TEST_F(Fusing, AChainIsHeldOnceOneHasBeenSeenAndTimed) {
    chain(20);
    EXPECT_EQ(lengths(), (std::vector<std::size_t>{1, 1, 1, 1, 1, 7, 7, 1}));
    chain(12);
    EXPECT_EQ(lengths(), (std::vector<std::size_t>{7, 3, 1, 1}));
}

TEST_F(Fusing, ItStopsWhereItIsNoFaster) {
    device->secondsOfFusedStep = 0.95;
    chain(30);
    EXPECT_EQ(std::ranges::count(lengths(), 7), 2);
    chain(30);
    EXPECT_EQ(lengths().size(), 30);
}

TEST_F(Fusing, EveryStepRunsOnceInOrderAndWhatAFusionSkipsIsOverwritten) {
    std::mt19937 random(1);
    std::vector<std::size_t> waits;
    for (DeviceAddress from = 0; sources.size() < 5000; from = random() % 25 == 0 ? random() % 3 : from == 0 ? 1 : 0) {
        ASSERT_TRUE(step(from).ok());
        if (random() % 30 == 0 && fuser.download({}).ok())
            waits.push_back(sources.size());
    }
    ASSERT_TRUE(fuser.wait().ok());

    Steps all;
    for (const Steps& steps : device->kernels) {
        all.insert(all.end(), steps.begin(), steps.end());
        ASSERT_EQ(steps.size() % 2, 1);
        for (const int number : steps.size() > 1 ? steps : Steps()) {
            ASSERT_EQ(sources.at(number) + sources.at(number + 1), 1);
            ASSERT_FALSE(std::ranges::binary_search(waits, number + 1U));
        }
    }
    Steps expected(sources.size());
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(all, expected);
    EXPECT_LT(device->kernels.size(), sources.size() / 2);
}

TEST_F(Fusing, AHeldStepThatCannotStartLosesTheDevice) {
    chain(20);
    ASSERT_TRUE(step(0).ok());
    device->outcome = {DeviceStatus::Code::Refused, "no"};
    EXPECT_TRUE(fuser.wait().fatal());
    device->outcome = {};
    EXPECT_TRUE(fuser.download({}).fatal());
}

} // namespace
} // namespace aira
