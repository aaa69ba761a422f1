#include "dispatch/placement/foresight.hpp"

#include <algorithm>

namespace aira::placement {

/// A loop's first trips may be its heaviest, so one that has hardly begun counts for less.
Prospect prospectOf(double forgone, const Conditions& conditions) {
    constexpr double kLeastTrust = 0.2;
    constexpr double kTrustSeconds = 0.05;
    const std::optional<Outlook>& outlook = conditions.outlook;
    if (!outlook || outlook->elapsed <= 0)
        return {std::max(forgone - conditions.secondsInLoops, 0.0), 0};
    const double inLoop = std::min(forgone, outlook->elapsed);
    const double trust = std::min(kLeastTrust + outlook->elapsed / kTrustSeconds, 1.0);
    return {forgone - inLoop, trust * outlook->left * inLoop / outlook->elapsed};
}

/// A loop's first trips set no pace. But a launch speaks for those that follow: surely as far as the model agrees with
/// two timings of it, or with a long one. A part that argues for the GPU is followed by a second. The last run knows
/// better than any of these, and the model alone counts only for what is left of its word if it is wildly wrong.
Foresight foresee(const SizeTimings& timings, Size size, const Conditions& conditions, const Decision& decision,
                  double gain, double forgone) {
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

} // namespace aira::placement
