#pragma once

#include "aira/policy.hpp"
#include "scheduler/machine.hpp"

namespace aira::airad {

/// A client stays on a running list for this long after a launch, so that grants ride out its short serial phases.
inline constexpr std::chrono::milliseconds kRunningGrace{200};

/// Turns samples of a client's counters into its Usage. The counters may hold anything at all.
class ActivityMeter {
public:
    /// The client has registered or woken. Until its counters say more, it is taken to be busy on the CPU.
    void start(Time now);

    /// The client is frozen, whatever it has in flight.
    void stop();

    void sample(const protocol::Activity& activity, const Machine& machine, Time now);

    [[nodiscard]] const Usage& usage() const { return usage_; }

    /// Whether it used its GPU, or waited to, between the last two samples.
    [[nodiscard]] bool wantsGpu() const { return wantsGpu_; }

    /// Where its latest launch ran.
    [[nodiscard]] protocol::Device device() const;

private:
    void sampleGain(const protocol::Activity& activity);

    Usage usage_;
    protocol::Activity previous_;
    Time sampledAt_{};
    Time onCpuUntil_{};
    Time onGpuUntil_{};
    double cpuNanoseconds_ = 0;
    double gpuNanoseconds_ = 0;
    bool wantsGpu_ = false;
};

} // namespace aira::airad
