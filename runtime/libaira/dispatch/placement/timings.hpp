#pragma once

#include "dispatch/placement/course.hpp"

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>

namespace aira::placement {

/// The last few measurements of one quantity. Their median forgets an outlier as soon as there is another sample.
class Samples {
public:
    static constexpr std::size_t kCapacity = 5;

    void add(double value);
    void clear() { *this = {}; }

    /// Of an even number, the lower of the middle two: disturbances only ever make a launch slower.
    [[nodiscard]] double median() const { return median_; }
    [[nodiscard]] double least() const { return empty() ? 0 : std::ranges::min(values()); }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] std::span<const double> values() const { return {values_.data(), size_}; } ///< Oldest first.

private:
    std::array<double, kCapacity> values_{};
    std::size_t size_ = 0;
    double median_ = 0;
};

/// How large one launch is.
struct Size {
    double work = 1; ///< Instructions in all its iterations; at least 1.
    int threads = 1; ///< The team that it would have on the CPU.
};

/// Launches within a factor of two of each other, whose time is taken to be proportional to their work.
struct SizeClass {
    int magnitude = 0;
    int threads = 0;

    static SizeClass of(Size size);
    friend auto operator<=>(const SizeClass&, const SizeClass&) = default;
};

/// What is known of one kernel in one size class. Times are in seconds for a unit of work.
struct SizeTimings {
    Samples cpu;
    Samples gpu;
    std::uint64_t launchesLastRun = 0;
    /// Seconds for a whole launch on the CPU, or 0. Launches can be far too uneven for `cpu` to tell.
    double meanLastRun = 0;

    // For this run only.
    std::uint64_t launches = 0;
    std::uint64_t gpuLaunches = 0;
    std::uint64_t cpuLaunches = 0;
    double cpuSeconds = 0; ///< Of all those.
    int partsMeasured = 0;
    bool cpuFromParts = false; ///< `cpu` holds only what those suggest.
    double modelCpu = 0;       ///< 0 until the model has been asked.
    double modelGpu = 0;
    double moveSeconds = 0; ///< These two are for a whole launch.
    double everyLaunchSeconds = 0;
    Samples preparing{};         ///< Whole seconds. It is slow at first, and always where jagged rows keep changing.
    double followingSeconds = 0; ///< See Survey.
    double surveyedWork = 0;
    bool returnsAtOnce = false;
    double aloneBeforeSplit = 0; ///< The faster side's time, as it was known before the first split.
    int splits = 0;
    int splitsLost = 0;
    bool getsWired = false;  ///< Its data streams, and faster after a few launches.
    Forgone splitForgone{};  ///< What splits would have saved, had the GPU been started.
    double foreseenGain = 0; ///< Credited in advance for the rest of launchesLastRun.

    [[nodiscard]] bool hasOwnMean() const {
        constexpr std::uint64_t kEnough = 32;
        return cpuLaunches >= kEnough;
    }
    /// What the next run is to have as meanLastRun.
    [[nodiscard]] double mean() const {
        return hasOwnMean() ? cpuSeconds / static_cast<double>(cpuLaunches) : meanLastRun;
    }
    /// Of both runs together, since a stall would weigh too much among this one's first launches.
    [[nodiscard]] double pooledMean() const {
        const auto before = static_cast<double>(launchesLastRun);
        return meanLastRun > 0 && hasOwnMean()
                   ? (cpuSeconds + meanLastRun * before) / (static_cast<double>(cpuLaunches) + before)
                   : mean();
    }
};

/// What has been learned of one kernel. This is what persists between runs.
struct KernelTimings {
    std::map<SizeClass, SizeTimings> sizes;
    /// Seconds of transfers that the host's own accesses caused, for each second of CPU work done on the GPU.
    double toll = 0;
    double secondsSinceGpu = 0; ///< Spent on the CPU since it last ran on the GPU.
    double secondsSinceCpu = 0; ///< And the reverse.
};

} // namespace aira::placement
