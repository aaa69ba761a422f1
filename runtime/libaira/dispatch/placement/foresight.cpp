#include "dispatch/placement/foresight.hpp"

#include <algorithm>
#include <ranges>

namespace aira::placement {

/// A loop's first trips may be its heaviest, so one that has hardly begun counts for less.
Prospect prospectOf(const Forgone& forgone, const Conditions& conditions) {
    constexpr double kLeastTrust = 0.2;
    constexpr double kTrustSeconds = 0.05;
    const std::optional<Outlook>& outlook = conditions.outlook;
    if (!outlook || outlook->elapsed <= 0)
        return {std::max(forgone.total() - conditions.secondsInLoops, 0.0), 0};
    const double inLoop = std::min(forgone.within(conditions.nest), outlook->elapsed);
    const double trust = std::min(kLeastTrust + outlook->elapsed / kTrustSeconds, 1.0);
    return {forgone.total() - inLoop, trust * outlook->left * inLoop / outlook->elapsed};
}

/// A loop's first trips set no pace. But a launch speaks for those that follow: surely as far as the model agrees with
/// two timings of it, or with a long one. A part that argues for the GPU is followed by a second. The last run knows
/// better than any of these, and the model alone counts only for what is left of its word if it is wildly wrong.
Foresight foresee(const SizeTimings& timings, Size size, const Conditions& conditions, const Decision& decision,
                  double gain, const Forgone& forgone) {
    constexpr double kWildlyWrong = 20;
    if (conditions.outlook || timings.launches <= timings.launchesLastRun) {
        const double ahead = prospectOf(forgone, conditions).ahead;
        return {ahead, ahead};
    }
    if (!decision.cpuMeasured) {
        const double ahead = std::max(gain, 0.0) * conditions.tripsLeft / kWildlyWrong;
        return {ahead, ahead};
    }
    const bool isLong = gain > kBeyondDoubt;
    const bool confirmed = timings.cpu.size() > 1 || (timings.cpuFromParts ? conditions.divisible : isLong);
    const double predicted = timings.modelCpu * size.work * conditions.cpuSlowdown;
    const double agreed = confirmed ? gain - std::max(decision.cpuSeconds - predicted, 0.0) : 0;
    return {(isLong ? gain : agreed) * conditions.tripsLeft, agreed * conditions.tripsLeft};
}

/// Parallel code nearly always works on the kernels' arrays, and moving what it reads takes longer than it does. Serial
/// code gets through data about as fast as that is moved. Only a trial can tell, so the suspicion lasts while that
/// would be a large part of the time, which a loop's first trips may overstate. The next run inherits it.
void suspectToll(KernelTimings& learned, const SizeTimings& timings, const Conditions& conditions, double cpuSeconds) {
    constexpr double kTollOfBoundSecond = 2;
    constexpr double kTouchSeconds = kFaultSeconds + 15e-6; // And a page each way.
    constexpr double kTrialShare = 1.0 / 32;
    if (std::ranges::any_of(learned.sizes | std::views::values,
                            [](const SizeTimings& size) { return size.gpuLaunches > 0 || !size.gpu.empty(); }))
        return;
    const Outlook outlook = conditions.outlook.value_or(Outlook());
    const double left = outlook.elapsed > conditions.startSeconds ? outlook.left : 0;
    const Interludes& between = conditions.interludes;
    if (conditions.startSeconds <= kTrialShare * (std::max(learned.secondsSinceGpu, outlook.elapsed) + left))
        learned.toll = 0;
    else if (timings.launchesLastRun == 0)
        learned.toll = std::min(timings.moveSeconds / cpuSeconds, kTollOfBoundSecond) * between.boundShare +
                       (between.touches * kTouchSeconds + std::min(between.sweeping, timings.moveSeconds)) / cpuSeconds;
}

} // namespace aira::placement
