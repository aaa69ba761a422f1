#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace aira {

/// One launch, as the model sees it. Every member is a double, so that files and messages can hold it as an array.
struct Features {
    // For one iteration, from the compiler's static estimates.
    double numInst = 0;
    double intOps = 0;
    double floatOps = 0;
    double logicOps = 0;
    double loadOps = 0;
    double storeOps = 0;
    double funcCalls = 0;
    double condBranches = 0;
    double cyclComp = 0;

    double workItems = 0; ///< Iterations of the worksharing loop.
    double memoryTx = 0;  ///< Bytes that the kernel may read or write.
    double memoryRx = 0;  ///< Bytes that it may write.

    // For one iteration, with this launch's inner trip counts.
    double instructions = 0;
    double floatOperations = 0;
    double memoryBytes = 0;
    double scattered = 0; ///< Accesses in which neighbouring GPU threads are far apart.

    double deviceItems = 0; ///< How many GPU threads the whole launch can keep busy.
    double cpuThreads = 1;  ///< The team that it would have on the CPU.

    // For one iteration of the original loop.
    double cpuCycles = 0;    ///< With its data in the cache; 0 if there is no telling.
    double cpuScattered = 0; ///< Accesses that are far from those of the trip before.
    double atomics = 0;
};

struct FeatureField {
    std::string_view name; ///< As in profiles and model files.
    double Features::* member;
};

/// Every feature. The published twelve come first, in the order of aira_kernel_features.
inline constexpr std::array<FeatureField, 21> kFeatureFields{{
    {"num_inst", &Features::numInst},          {"int_ops", &Features::intOps},
    {"float_ops", &Features::floatOps},        {"logic_ops", &Features::logicOps},
    {"load_ops", &Features::loadOps},          {"store_ops", &Features::storeOps},
    {"func_calls", &Features::funcCalls},      {"cond_branches", &Features::condBranches},
    {"cycl_comp", &Features::cyclComp},        {"work_items", &Features::workItems},
    {"memory_tx", &Features::memoryTx},        {"memory_rx", &Features::memoryRx},
    {"instructions", &Features::instructions}, {"float_operations", &Features::floatOperations},
    {"memory_bytes", &Features::memoryBytes},  {"scattered", &Features::scattered},
    {"device_items", &Features::deviceItems},  {"cpu_threads", &Features::cpuThreads},
    {"cpu_cycles", &Features::cpuCycles},      {"cpu_scattered", &Features::cpuScattered},
    {"atomics", &Features::atomics},
}};
inline constexpr std::size_t kPublishedFeatureCount = 12;

/// Seconds for one launch whose data is already where it runs. Moving data is the caller's to charge.
struct Prediction {
    double cpuSeconds = 0;
    double gpuSeconds = 0;
};

/// Makes every feature finite and not negative, and the team at least one thread. A network gives a plausible answer
/// to a NaN, so nothing reaches one without passing through here.
Features sanitised(Features features) noexcept;

} // namespace aira
