#pragma once

#include "power/rapl.hpp"
#include "scheduler/scheduler.hpp"

namespace aira::airad {

/// Adds up what the processors and the GPUs draw. An estimate stands in for each sensor that does not answer.
class PowerMeter {
public:
    /// `cpus` are those whose busy seconds it will be told.
    PowerMeter(int cpus, const std::string& powercapFolder) : cpus_(cpus), rapl_(powercapFolder) {}

    /// These are as in LoadMeter.
    void restart(double busySeconds);
    Power measure(double busySeconds, double elapsed, std::span<const std::optional<double>> gpuWatts,
                  const Situation& situation);

private:
    int cpus_;
    power::Rapl rapl_;
    double busySeconds_ = 0;
};

} // namespace aira::airad
