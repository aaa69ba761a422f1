#include "machine/power_meter.hpp"

#include "power/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace aira::airad {

void PowerMeter::restart(double busySeconds) {
    busySeconds_ = busySeconds;
    rapl_.takeJoules();
}

Power PowerMeter::measure(double busySeconds, double elapsed, std::span<const std::optional<double>> gpuWatts,
                          const Situation& situation) {
    const double busy = (busySeconds - std::exchange(busySeconds_, busySeconds)) / elapsed;
    const std::optional<double> joules = rapl_.takeJoules();
    Power power{joules ? *joules / elapsed : power::estimateCpuWatts(cpus_, busy), elapsed, joules.has_value()};
    for (std::size_t gpu = 0; gpu < gpuWatts.size(); ++gpu) {
        double duty = 0;
        for (const Client& client : situation.clients)
            duty += std::cmp_equal(client.gpu, gpu) && client.usage.onGpu ? client.usage.gpuDuty : 0;
        power.watts +=
            gpuWatts[gpu].value_or(std::lerp(power::kIdleWattsOfGpu, power::kBusyWattsOfGpu, std::min(duty, 1.0)));
        power.measured = power.measured && gpuWatts[gpu];
    }
    return power;
}

} // namespace aira::airad
