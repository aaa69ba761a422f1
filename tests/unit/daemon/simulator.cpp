#include "simulator.hpp"

#include "policies/registry.hpp"

#include <algorithm>

namespace aira::airad {
namespace {

constexpr double kStepSeconds = std::chrono::duration<double>(Simulator::kStep).count();
constexpr std::uint64_t kGpuBytes = std::uint64_t{16} << 30;

} // namespace

Machine makeMachine(int cores, int gpus, int domains) {
    Machine machine{cores, std::vector<protocol::CpuMask>(domains), {}};
    for (int core = 0; core < cores; ++core)
        machine.domains[core * domains / cores][core / 64] |= std::uint64_t{1} << core % 64;
    for (int gpu = 1; gpu <= gpus; ++gpu)
        machine.gpus.push_back({{static_cast<std::uint8_t>(gpu)}, "simulated", kGpuBytes});
    return machine;
}

Simulator::Simulator(Machine machine, const std::string& policy, unsigned seed)
    : scheduler_(std::move(machine), std::move(makePolicy(policy).value())), random_(seed) {}

void Simulator::spawn() {
    Job& job = jobs_[++latestId_];
    job.secondsLeft = uniform(0.05, 1);
    job.team = random_() % 2 == 0 ? scheduler_.machine().cores : static_cast<int>(1 + random_() % 8);
    job.gpuGain = random_() % 2 == 0 ? uniform(0.2, 4) : 0;
    job.bytes = random_() % (kGpuBytes / 16);
    job.meter.start(now_);
    scheduler_.join({.id = latestId_,
                     .user = static_cast<std::uint32_t>(random_() % 4),
                     .highPriority = random_() % 200 == 0,
                     .usage = job.meter.usage()});
}

void Simulator::killOne() {
    if (jobs_.empty())
        return;
    const auto victim = std::next(jobs_.begin(), static_cast<long>(random_() % jobs_.size()));
    scheduler_.leave(victim->first);
    jobs_.erase(victim);
}

void Simulator::launchOnGpu(Job& job, const Decision& decision) {
    job.activity.openedGpu = scheduler_.machine().gpus[decision.gpu].uuid;
    job.activity.residentBytes = job.bytes;
    job.activity.gpuInFlight = 1;
    if (decision.gpuClosed) {
        job.waitingSince = std::min(job.waitingSince, now_);
        longestGpuWait_ = std::max(longestGpuWait_, now_ - job.waitingSince);
        return;
    }
    job.waitingSince = Time::max();
    job.secondsLeft -= kStepSeconds * std::min(job.team, 4) * job.gpuGain;
    ++job.activity.gpuLaunches;
}

void Simulator::launch(Job& job, const Decision& decision, double speedOfThread) {
    protocol::Activity& activity = job.activity;
    activity.cpuInFlight = activity.gpuInFlight = 0;
    const bool waiting = job.waitingSince != Time::max();
    if (!waiting && random_() % 300 == 0)
        job.serialUntil = now_ + 2 * kRunningGrace;
    if (now_ < job.serialUntil)
        return;

    if (job.gpuGain > 0) {
        activity.offloadableGpuNanoseconds += 1000;
        activity.offloadableCpuNanoseconds += static_cast<std::uint64_t>(1000 * job.gpuGain);
        activity.deviceBytes = job.bytes;
    }
    const Grant& grant = decision.grant;
    if (waiting || (decision.gpu != kNone && grant.gpuAllowed && grant.gpuSlowdown < grant.cpuSlowdown * job.gpuGain)) {
        launchOnGpu(job, decision);
        return;
    }
    activity.teamWanted = job.team;
    activity.teamUsed = std::min(job.team, grant.threads);
    activity.cpuInFlight = 1;
    ++activity.cpuLaunches;
    job.secondsLeft -= kStepSeconds * activity.teamUsed * speedOfThread;
}

Load Simulator::load() const {
    Load load{0, std::vector(scheduler_.machine().gpus.size(), kGpuBytes)};
    for (const auto& [id, job] : jobs_)
        if (const int gpu = job.meter.usage().openedGpu; gpu != kNone)
            load.freeGpuBytes[gpu] -= std::min(load.freeGpuBytes[gpu], job.bytes);
    return load;
}

void Simulator::step() {
    scheduler_.decide(now_);
    double threads = 0;
    for (const auto& [id, job] : jobs_)
        threads += job.activity.cpuInFlight * job.activity.teamUsed;
    const double speedOfThread = std::min(scheduler_.machine().cores / std::max(threads, 1.0), 1.0);

    now_ += kStep;
    for (auto& [id, job] : jobs_) {
        launch(job, scheduler_.decision(id), speedOfThread);
        job.meter.sample(job.activity, scheduler_.machine(), now_);
        scheduler_.observe(id, job.meter.usage(), job.meter.wantsGpu());
        if (job.secondsLeft <= 0)
            scheduler_.leave(id);
    }
    std::erase_if(jobs_, [](const auto& entry) { return entry.second.secondsLeft <= 0; });
    scheduler_.observe(load());
    scheduler_.decide(now_);
}

} // namespace aira::airad
