#include "report/advice.hpp"

#include "text.hpp"

#include <algorithm>
#include <span>

namespace aira::report {
namespace {

constexpr std::size_t kPiecesOfAdvice = 3;
constexpr double kLeastShare = 0.01;

/// Below this, starting a team or a kernel is a large part of a launch.
constexpr double kShortLaunchSeconds = 30e-6;
constexpr std::uint64_t kManyLaunches = 1000;

class Adviser {
public:
    explicit Adviser(const Summary& summary) : summary_(summary) {}

    std::vector<Advice> run() {
        for (const Kernel& kernel : summary_.kernels)
            consider(kernel);
        for (const HostAccess& access : summary_.hostAccesses)
            if (matters(access.seconds))
                consider(access);
        considerTheWhole();
        std::ranges::stable_sort(advice_, std::greater(), &Advice::seconds);
        advice_.resize(std::min(advice_.size(), kPiecesOfAdvice));
        return std::move(advice_);
    }

private:
    [[nodiscard]] bool matters(double seconds) const {
        return seconds > 0 && seconds >= kLeastShare * summary_.seconds;
    }

    void offer(double seconds, std::string change, std::string evidence) {
        if (matters(seconds))
            advice_.push_back({seconds, std::move(change), std::move(evidence)});
    }

    void consider(const Kernel& kernel) {
        const bool tiny = kernel.launches >= kManyLaunches && kernel.seconds < kShortLaunchSeconds * kernel.launches;
        if (tiny && matters(kernel.seconds))
            offer(kernel.seconds, "Give " + kernel.name + " more work a launch",
                  "It is launched " + cli::formatCount(kernel.launches) + " times, for " +
                      cli::formatSeconds(kernel.seconds / kernel.launches) +
                      " each. Put the directive on an outer loop, or join it with its neighbours.");
        if (kernel.launches > 1 && matters(kernel.transferSeconds) && kernel.transferSeconds > kernel.seconds / 3)
            offer(kernel.transferSeconds, "Let the data of " + kernel.name + " stay on the device",
                  "Its launches sent " + cli::formatBytes(kernel.bytesToDevice) + " and fetched " +
                      cli::formatBytes(kernel.bytesToHost) +
                      ". Data stays if it is on the heap or global, and serial code does not write it in between.");

        for (const Placement& placement : tiny ? std::span<const Placement>() : kernel.placements) {
            hindered_.at(static_cast<std::size_t>(placement.cause)) += placement.seconds;
            if (placement.cause == LaunchCause::NoGpu && noGpu_.empty())
                noGpu_ = placement.reason;
            if (placement.cause == LaunchCause::Obstacle && matters(placement.seconds))
                offer(placement.seconds, "Make " + kernel.name + " fit for the GPU",
                      "It stays on the CPU: " + placement.reason +
                          ". aira-partition --report=text shows the lines at fault.");
        }
    }

    void consider(const HostAccess& access) {
        offer(access.seconds, "Move the work of " + access.place + " into a parallel loop",
              "It pulled " + cli::formatBytes(access.bytes) + " back from the device in " +
                  cli::counted(access.copies, "copy", "copies") +
                  ". If it is output, write it less often; if it adds up values, use a reduction.");
    }

    void considerTheWhole() {
        const auto lostTo = [&](LaunchCause cause) { return hindered_.at(static_cast<std::size_t>(cause)); };
        offer(lostTo(LaunchCause::NoGpu), "Run where there is a GPU",
              "Kernels that could use one stayed on the CPU: " + noGpu_ + ". aira doctor says what is missing.");
        offer(lostTo(LaunchCause::Forced), "Unset AIRA_DEVICE", "It keeps every kernel on the CPU.");
        offer(lostTo(LaunchCause::OneThread), "Allow more than one thread",
              "A team of one is never offloaded. Check OMP_NUM_THREADS, and the cores that the job is bound to.");
        offer(lostTo(LaunchCause::WarmUp), "Keep AIRA_HISTORY between runs",
              "Kernels waited on the CPU until the GPU had proved worth starting. With history they go sooner.");
        offer(summary_.evictionSeconds, "Keep less data on the device at once",
              "Data was evicted because the device was full or the process forked. Check AIRA_DEVICE_MEMORY.");
        offer(summary_.outsideSeconds, "Shorten the serial code between kernels",
              "No kernel or transfer was under way for this long. A profiler such as perf shows where it goes.");
    }

    const Summary& summary_;
    std::vector<Advice> advice_;
    std::array<double, kLaunchCauses.size()> hindered_{};
    std::string noGpu_;
};

} // namespace

std::vector<Advice> advise(const Summary& summary) {
    return Adviser(summary).run();
}

} // namespace aira::report
