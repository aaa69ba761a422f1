// The functions of aira.h. Their callers run kernels and move data themselves, so no residency is assumed.

#include "client/client.hpp"
#include "dispatch/estimator.hpp"
#include "dispatch/process.hpp"
#include "dispatch/program_state.hpp"
#include "dispatch/registry.hpp"
#include "dispatch/tuning/governor.hpp"

#include <aira/aira.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace aira {
namespace {

/// Fills in what the published features leave out with what is typical.
Features featuresOf(const aira_kernel_features& given, int threads) {
    Features features = sanitised({given.num_inst, given.int_ops, given.float_ops, given.logic_ops, given.load_ops,
                                   given.store_ops, given.func_calls, given.cond_branches, given.cycl_comp,
                                   given.work_items, given.memory_tx, given.memory_rx});
    features.instructions = features.numInst;
    features.floatOperations = features.floatOps;
    features.memoryBytes = sizeof(double) * (features.loadOps + features.storeOps);
    features.deviceItems = features.workItems;
    features.cpuThreads = threads;
    return features;
}

/// The caller may use threads of its own, and have no OpenMP runtime.
int availableThreads() {
    if (const std::optional<aira_openmp> openmp = anyOpenMp())
        return openmp->get_max_threads();
    return Process::get().cores();
}

client::Work estimateWork(const Features& features) {
    constexpr double kBytesPerSecond = 7e9; // From and to pageable memory.
    const Prediction prediction = estimate(features).prediction;
    return {.cpuSeconds = prediction.cpuSeconds,
            .gpuSeconds = prediction.gpuSeconds + (features.memoryTx + features.memoryRx) / kBytesPerSecond,
            .deviceBytes = static_cast<std::uint64_t>(std::max(features.memoryTx, features.memoryRx))};
}

client::Device choose(const client::Work& work) {
    Process& process = Process::get();
    const DeviceChoice choice = process.settings().device;
    if (choice == DeviceChoice::Auto && process.mayHaveDevice())
        return client::terms().choose(work.cpuSeconds, work.gpuSeconds);
    if (choice == DeviceChoice::Emu)
        return client::Device::Emu;
    return choice == DeviceChoice::Gpu && process.openDevice() ? client::Device::Gpu : client::Device::Cpu;
}

} // namespace
} // namespace aira

using namespace aira;

static_assert(AIRA_CPU == static_cast<int>(client::Device::Cpu) && AIRA_GPU == static_cast<int>(client::Device::Gpu) &&
              AIRA_EMU == static_cast<int>(client::Device::Emu));

aira_alloc aira_get_alloc(const aira_kernel_features* features) {
    const ProgramState program;
    const int threads = availableThreads();
    client::Work work;
    client::Device device = client::Device::Cpu;
    if (features != nullptr) {
        work = estimateWork(featuresOf(*features, threads));
        device = choose(work);
    }
    if (device != client::Device::Cpu) {
        client::beginDevice(device, work);
        return {static_cast<int>(device), 1};
    }
    if (!Process::get().mayHaveDevice())
        work.gpuSeconds = 0;
    return {AIRA_CPU, client::beginCpu(work, {threads, true})};
}

void aira_notify(aira_alloc alloc) {
    const ProgramState program;
    if (alloc.device == AIRA_CPU)
        client::endCpu();
    else if (alloc.device == AIRA_GPU || alloc.device == AIRA_EMU)
        client::endDevice(static_cast<client::Device>(alloc.device));
}

const char* aira_set_goal(const char* goal) {
    const ProgramState program;
    // Only a pointer: libaira can be loaded with dlopen only while its thread-local data is small.
    thread_local const std::string* message = nullptr;
    auto parsed =
        power::parseGoal(goal != nullptr ? std::string_view(goal, strnlen(goal, power::kLongestGoal + 1)) : "");
    if (parsed) {
        tuning::Governor::get().setGoal(std::move(*parsed));
        return nullptr;
    }
    delete std::exchange(message, new std::string(parsed.error()));
    return message->c_str();
}

size_t aira_get_size(const void* pointer) {
    const ProgramState program;
    const auto object = memory::objectAt(reinterpret_cast<std::uintptr_t>(pointer));
    return object ? object->size : 0;
}
