#include "scheduler/activity_meter.hpp"

#include <algorithm>
#include <cmath>

namespace aira::airad {
namespace {

/// Duties are averages over about this long.
constexpr double kMemoryNanoseconds = 100e6;

/// The weight that earlier estimates of the gain keep each time that new ones arrive.
constexpr double kGainMemory = 0.9;

constexpr std::uint32_t kLargestTeam = 1 << 16;
constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 48;

int indexOf(const protocol::GpuUuid& uuid, const Machine& machine) {
    const auto found = std::ranges::find(machine.gpus, uuid, &GpuDescription::uuid);
    return found != machine.gpus.end() ? static_cast<int>(found - machine.gpus.begin()) : kNone;
}

} // namespace

void ActivityMeter::start(Time now) {
    usage_.onCpu = true;
    usage_.cpuDuty = 1;
    sampledAt_ = now;
    onCpuUntil_ = now + kRunningGrace;
}

void ActivityMeter::stop() {
    usage_.onCpu = usage_.onGpu = usage_.startingGpu = wantsGpu_ = false;
    onCpuUntil_ = onGpuUntil_ = sampledAt_;
}

void ActivityMeter::sample(const protocol::Activity& activity, const Machine& machine, Time now) {
    wantsGpu_ = activity.gpuInFlight != 0 || activity.gpuLaunches != previous_.gpuLaunches;
    if (wantsGpu_)
        onGpuUntil_ = now + kRunningGrace;
    if (activity.cpuInFlight != 0 || activity.cpuLaunches != previous_.cpuLaunches)
        onCpuUntil_ = now + kRunningGrace;
    usage_.onCpu = now < onCpuUntil_;
    usage_.onGpu = now < onGpuUntil_;

    const auto elapsed = static_cast<double>(std::max(now - sampledAt_, Time(1)).count());
    const auto queued = static_cast<double>(activity.gpuBusyNanoseconds - previous_.gpuBusyNanoseconds);
    const double gpuBusy = activity.gpuInFlight != 0 ? 1 : std::min(queued / elapsed, 1.0);
    const double weight = 1 - std::exp(-elapsed / kMemoryNanoseconds);
    usage_.cpuDuty = std::lerp(usage_.cpuDuty, activity.cpuInFlight != 0 ? 1.0 : 0.0, weight);
    usage_.gpuDuty = std::lerp(usage_.gpuDuty, gpuBusy, weight);

    usage_.teamWanted = static_cast<int>(std::min(activity.teamWanted, kLargestTeam));
    usage_.teamUsed = static_cast<int>(std::min(activity.teamUsed, kLargestTeam));
    usage_.deviceBytes = std::min(activity.deviceBytes, kMostBytes);
    usage_.residentBytes = std::min(activity.residentBytes, kMostBytes);
    usage_.openedGpu = indexOf(activity.openedGpu, machine);
    usage_.startingGpu = activity.startingGpu != 0;
    usage_.threadsAreBound = activity.threadsAreBound != 0;
    sampleGain(activity);

    previous_ = activity;
    sampledAt_ = now;
}

void ActivityMeter::sampleGain(const protocol::Activity& activity) {
    const std::uint64_t gpu = activity.offloadableGpuNanoseconds - previous_.offloadableGpuNanoseconds;
    const std::uint64_t cpu = activity.offloadableCpuNanoseconds - previous_.offloadableCpuNanoseconds;
    if (gpu == 0 && cpu == 0)
        return;
    gpuNanoseconds_ = gpuNanoseconds_ * kGainMemory + static_cast<double>(gpu);
    cpuNanoseconds_ = cpuNanoseconds_ * kGainMemory + static_cast<double>(cpu);
    usage_.gpuGain = gpuNanoseconds_ >= 1 ? cpuNanoseconds_ / gpuNanoseconds_ : 0;
}

protocol::Device ActivityMeter::device() const {
    for (const auto known : {protocol::Device::Gpu, protocol::Device::Emu})
        if (previous_.device == static_cast<std::uint64_t>(known))
            return known;
    return protocol::Device::Cpu;
}

} // namespace aira::airad
