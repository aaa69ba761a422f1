/// A made-up machine with made-up programs on it, under the real activity meter, scheduler and policies.
#pragma once

#include "scheduler/activity_meter.hpp"
#include "scheduler/scheduler.hpp"

#include <map>
#include <random>

namespace aira::airad {

/// `domains` equal groups of cores, and GPUs of 16 GiB.
Machine makeMachine(int cores, int gpus, int domains = 1);

class Simulator {
public:
    static constexpr std::chrono::milliseconds kStep{10};

    struct Job {
        double secondsLeft = 0; ///< On one core.
        int team = 1;
        double gpuGain = 0; ///< Over its whole team; 0 if it cannot offload.
        std::uint64_t bytes = 0;
        Time serialUntil{};
        Time waitingSince = Time::max(); ///< For its GPU turn.
        protocol::Activity activity;
        ActivityMeter meter;
    };

    Simulator(Machine machine, const std::string& policy, unsigned seed);

    /// Starts a random program for one of four users.
    void spawn();
    void killOne();

    /// Every job launches as its grant allows, and then the scheduler has its turn.
    void step();

    [[nodiscard]] const std::map<ClientId, Job>& jobs() const { return jobs_; }
    [[nodiscard]] const Scheduler& scheduler() const { return scheduler_; }
    [[nodiscard]] Time longestGpuWait() const { return longestGpuWait_; }

private:
    void launch(Job& job, const Decision& decision, double speedOfThread);
    void launchOnGpu(Job& job, const Decision& decision);
    [[nodiscard]] Load load() const;
    double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }

    Scheduler scheduler_;
    std::mt19937 random_;
    std::map<ClientId, Job> jobs_;
    ClientId latestId_ = 0;
    Time now_{};
    Time longestGpuWait_{};
};

} // namespace aira::airad
