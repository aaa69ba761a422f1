#include "device/cuda_convoy.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <random>

namespace aira::cuda {
namespace {

/// A kernel, by its blocks and its parameter.
using Started = std::pair<unsigned, int>;

/// A driver that notes what it starts.
struct FakeGpu {
    std::vector<Started> started;
    std::vector<Started> graph;
    int graphsLaunched = 0;
    int nodesRewritten = 0;
    Result rewriting = kSuccess;
    Result launchingGraphs = kSuccess;
    Result launching = kSuccess;
};

FakeGpu gpu;

Started describe(unsigned blocks, void** parameters) {
    int value = 0;
    std::memcpy(&value, *parameters, sizeof value);
    return {blocks, value};
}

Driver fakeDriver() {
    Driver driver;
    driver.errorString = [](Result, const char**) { return kSuccess; };
    driver.launch = [](Handle, unsigned blocks, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle,
                       void** parameters, void**) {
        if (gpu.launching == kSuccess)
            gpu.started.push_back(describe(blocks, parameters));
        return gpu.launching;
    };
    driver.graphCreate = [](Handle* graph, unsigned) {
        gpu.graph.clear();
        gpu.graph.reserve(Convoy::kLength);
        *graph = &gpu;
        return kSuccess;
    };
    driver.graphAddKernel = [](Handle* node, Handle, const Handle* after, std::size_t count, const KernelNode* kernel) {
        EXPECT_EQ(count > 0 ? *after : nullptr, gpu.graph.empty() ? nullptr : &gpu.graph.back());
        *node = &gpu.graph.emplace_back(describe(kernel->grid[0], kernel->parameters));
        return kSuccess;
    };
    driver.graphInstantiate = [](Handle* executable, Handle graph, std::uint64_t) {
        *executable = graph;
        return kSuccess;
    };
    driver.graphSetKernel = [](Handle, Handle node, const KernelNode* kernel) {
        ++gpu.nodesRewritten;
        if (gpu.rewriting == kSuccess)
            *static_cast<Started*>(node) = describe(kernel->grid[0], kernel->parameters);
        return gpu.rewriting;
    };
    driver.graphLaunch = [](Handle, Handle) {
        ++gpu.graphsLaunched;
        if (gpu.launchingGraphs == kSuccess)
            gpu.started.insert(gpu.started.end(), gpu.graph.begin(), gpu.graph.end());
        return gpu.launchingGraphs;
    };
    driver.graphRelease = driver.graphReleaseExecutable = [](Handle) { return kSuccess; };
    return driver;
}

class Convoys : public testing::Test {
protected:
    static constexpr Result kOutOfMemory = 2;
    static constexpr double kAtOnce = 5e-6;

    Convoys() {
        gpu = {};
        convoy.timed(&shortKernel, 10e-6);
        convoy.timed(&longKernel, 10e-3);
    }

    DeviceStatus launch(Handle function, Started kernel, double pause = kAtOnce) {
        asked.push_back(kernel);
        return convoy.launch({function, kernel.first, 32}, std::as_bytes(std::span(&kernel.second, 1)), now += pause);
    }

    void launchMany(Handle function, int count, int period, double pause = kAtOnce) {
        for (int number = 0; number < count; ++number)
            ASSERT_TRUE(launch(function, {1, number % period}, pause).ok());
    }

    char shortKernel = 0;
    char longKernel = 0;
    Driver driver = fakeDriver();
    Handle stream = nullptr;
    Convoy convoy{driver, stream};
    std::vector<Started> asked;
    double now = 1;
};

TEST_F(Convoys, ARunThatRepeatsRewritesNothing) {
    launchMany(&shortKernel, Convoy::kLaunchesFirst + 10 * Convoy::kLength, 2);
    EXPECT_EQ(gpu.graphsLaunched, 10);
    EXPECT_EQ(gpu.nodesRewritten, 0);
    EXPECT_EQ(gpu.started, asked);
}

TEST_F(Convoys, HoldsNoKernelThatIsLongOrUntimedOrComesSlowly) {
    char untimed = 0;
    for (const auto& [function, pause] : {std::pair(&longKernel, kAtOnce), {&untimed, kAtOnce}, {&shortKernel, 1e-3}}) {
        ASSERT_TRUE(convoy.release().ok());
        launchMany(function, 201, 2, pause);
        EXPECT_EQ(gpu.started, asked);
    }
    EXPECT_EQ(gpu.graphsLaunched, 0);
}

TEST_F(Convoys, EveryKernelStartsOnceAndInOrderEvenIfGraphsFail) {
    for (unsigned seed = 0; seed < 60; ++seed) {
        std::mt19937 random(seed);
        Convoy fresh(driver, stream);
        gpu = {};
        asked.clear();
        for (int step = 0; step < 3000; ++step) {
            if (step == 2000)
                (seed % 2 == 0 ? gpu.rewriting : gpu.launchingGraphs) = seed % 3 == 0 ? kSuccess : kOutOfMemory;
            if (random() % 300 == 0) {
                ASSERT_TRUE(fresh.release().ok());
                ASSERT_EQ(gpu.started, asked) << "seed " << seed;
                if (random() % 2 == 0)
                    fresh.forgetFunctions();
            }
            fresh.timed(&shortKernel, 10e-6);
            const Started& kernel = asked.emplace_back(1 + random() % 2, random() % 2);
            ASSERT_TRUE(fresh
                            .launch({random() % 100 == 0 ? &longKernel : &shortKernel, kernel.first, 32},
                                    std::as_bytes(std::span(&kernel.second, 1)),
                                    now += random() % 50 == 0 ? 1 : kAtOnce)
                            .ok());
        }
        ASSERT_TRUE(fresh.release().ok());
        ASSERT_EQ(gpu.started, asked) << "seed " << seed;
        EXPECT_GT(gpu.graphsLaunched, 0);
    }
}

TEST_F(Convoys, AHeldKernelThatCannotStartLosesTheDevice) {
    gpu.launching = kOutOfMemory;
    EXPECT_EQ(launch(&shortKernel, {1, 0}).code, DeviceStatus::Code::Full);
    gpu.launching = kSuccess;
    launchMany(&shortKernel, Convoy::kLaunchesFirst + 2, 2);
    gpu.launching = kOutOfMemory;
    EXPECT_TRUE(convoy.release().fatal());
    gpu.launching = kSuccess;
    EXPECT_TRUE(convoy.release().fatal());
    EXPECT_TRUE(launch(&shortKernel, {1, 0}).fatal());
}

} // namespace
} // namespace aira::cuda
