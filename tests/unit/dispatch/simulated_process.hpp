#pragma once

#include "dispatch/placement/placer.hpp"

#include <functional>
#include <map>
#include <set>
#include <utility>
#include <vector>

namespace aira::placement {

struct SimulatedKernel {
    double cpuSeconds = 0; ///< The truth.
    double gpuSeconds = 0;
    std::vector<ObjectName> arrays; ///< Sorted.
    Prediction predicted{cpuSeconds, gpuSeconds};
    int slices = 1; ///< Its arrays are this many times larger, and each launch takes the next slice of them.
};

/// A program's kernels on a machine with a made-up clock, driven the way the advisor drives the placer.
class SimulatedProcess {
public:
    static constexpr double kStartSeconds = 0.4;
    static constexpr double kArrayBytes = 100e6;
    static constexpr double kArraySeconds = kArrayBytes / 10e9; ///< To move one.

    /// `previous` is an earlier run, whose history this one reads.
    explicit SimulatedProcess(std::vector<SimulatedKernel> kernels, const SimulatedProcess* previous = nullptr)
        : kernels_(std::move(kernels)) {
        for (std::size_t id = 0; id < kernels_.size(); ++id)
            placer_.addKernel(previous != nullptr ? persisted(previous->placer_.timings(id)) : KernelTimings());
    }

    /// `disturbance` is added to this launch's time, wherever it runs.
    Decision launch(std::size_t id, double disturbance = 0) {
        const SimulatedKernel& kernel = kernels_[id];
        const Size size{kernel.predicted.cpuSeconds * 1e10, 16};
        if (placer_.wantsSurvey(id, size)) {
            ++surveys;
            const double bytes = kArrayBytes * static_cast<double>(kernel.arrays.size());
            placer_.surveyed(id, size,
                             {kernel.predicted, kernel.arrays, 1.5 * bytes, 0, 1e-5, bytes * (kernel.slices - 1)});
        }
        Conditions now = conditions();
        now.divisible = divisible;
        course_.launched();
        now.outlook = course_.outlook(clock);
        now.tripsLeft = course_.tripsLeft();
        now.secondsInLoops = course_.secondsInLoops(clock);
        now.nest = course_.nest();
        now.interludes = course_.interludes(clock);
        Decision decision = placer_.decide(id, size, now);
        for (; decision.why == Decision::Why::Measuring; decision = placer_.decide(id, size, now)) {
            const double seconds = kernel.cpuSeconds * decision.part + std::exchange(disturbance, 0);
            clock += seconds;
            placer_.measuredPart(id, size, seconds, decision.part);
            ++parts;
        }
        if (!driverLoaded() && (decision.startGpu || decision.onGpu()))
            readyAt_ = clock + kStartSeconds;

        if (decision.onGpu()) {
            double transfers = 0;
            const int slice = gpuLaunches[id] % kernel.slices;
            for (const ObjectName array : kernel.arrays)
                transfers += resident_[array].insert(slice).second ? kArraySeconds : 0;
            const double seconds = kernel.gpuSeconds + disturbance;
            clock = std::max(clock, readyAt_) + transfers + seconds;
            placer_.ranOnGpu(id, size, decision.timed ? std::optional(seconds) : std::nullopt,
                             {transfers, transfers / kArraySeconds * kArrayBytes});
            ++gpuLaunches[id];
        } else {
            for (const ObjectName array : kernel.arrays)
                touch(array);
            clock += kernel.cpuSeconds + disturbance;
            course_.ranInParallel(kernel.cpuSeconds + disturbance);
            placer_.ranOnCpu(id, size, kernel.cpuSeconds + disturbance, clock >= readyAt_);
        }
        return decision;
    }

    /// Serial code rewrites a whole array.
    void touch(ObjectName array) {
        if (resident_.erase(array) == 0)
            return;
        clock += kArraySeconds;
        placer_.pulledBack(array, kArraySeconds);
    }

    /// Launches every kernel in turn, `steps` times.
    void run(int steps, const std::vector<ObjectName>& touchedEachStep = {}) {
        for (int step = 0; step < steps; ++step) {
            for (std::size_t id = 0; id < kernels_.size(); ++id)
                launch(id);
            for (const ObjectName array : touchedEachStep)
                touch(array);
        }
    }

    /// The same in a counted loop, whose first `disturbed` launches are `disturbance` longer.
    void runCounted(int steps, double disturbance = 0, int disturbed = 1) {
        runCounted(steps, [&](int) { return disturbed-- > 0 ? disturbance : 0; });
    }

    void runCounted(int steps, const std::function<double(int step)>& disturbanceAt) {
        for (int step = 0; step < steps; ++step) {
            reportTrip(1, steps - step);
            for (std::size_t id = 0; id < kernels_.size(); ++id)
                launch(id, disturbanceAt(step));
            course_.ranBoundToCpu(clock, boundSeconds);
            clock += boundSeconds + serialSeconds;
            course_.ranInParallel(boundSeconds);
        }
        course_.leave(1);
    }

    /// The same in two counted loops, one inside the other.
    void runNested(int outer, int inner, bool innerIsCounted = true) {
        for (int trip = 0; trip < outer; ++trip) {
            reportTrip(2, outer - trip);
            innerIsCounted ? runCounted(inner) : run(inner);
        }
        course_.leave(2);
    }

    void reportTrip(std::uint64_t loop, int distance) {
        static double time = 0;
        time = clock;
        course_.trip(loop, distance, 1, [] { return time; }, touches);
    }

    [[nodiscard]] bool driverLoaded() const { return readyAt_ >= 0; }
    [[nodiscard]] std::uint64_t moves() const { return placer_.moves(); }

    double clock = 0;
    int surveys = 0;
    std::map<std::size_t, int> gpuLaunches;
    int parts = 0;
    bool divisible = false;
    bool gpuAllowed = true;
    double cpuSlowdown = 1;
    double boundSeconds = 0; ///< In each counted step, of a loop that cannot offload.
    double serialSeconds = 0;
    aira_touch touches = AIRA_TOUCH_NONE; ///< What the compiler says of that.

private:
    static KernelTimings persisted(KernelTimings timings) {
        for (auto& [sizeClass, size] : timings.sizes)
            size = {.cpu = size.cpu, .gpu = size.gpu, .launchesLastRun = size.launches, .meanLastRun = size.mean()};
        return timings;
    }

    [[nodiscard]] Conditions conditions() const {
        using Gpu = Conditions::Gpu;
        if (!gpuAllowed)
            return {};
        if (!driverLoaded())
            return {Gpu::Closed, kStartSeconds, cpuSlowdown};
        return {clock < readyAt_ ? Gpu::Opening : Gpu::Ready, std::max(readyAt_ - clock, 0.0), cpuSlowdown};
    }

    std::vector<SimulatedKernel> kernels_;
    Placer placer_;
    Course course_;
    std::map<ObjectName, std::set<int>> resident_; ///< The slices of each array.
    double readyAt_ = -1;
};

} // namespace aira::placement
