#include "scheduler/power_cap.hpp"

#include <algorithm>
#include <cmath>

namespace aira::airad {
namespace {

/// Programs go on even where the budget is below what the machine draws without them.
constexpr double kLowestLevel = 0.05;
/// A GPU reports its power as an average over a second, so a quicker hand would swing.
constexpr double kResponseSeconds = 1;

} // namespace

void PowerCap::setBudget(double watts) {
    budget_ = watts;
    level_ = watts > 0 ? level_ : 1;
}

/// The level's logarithm sums up the excess, so it stands still only when that is nothing on average.
void PowerCap::observe(double watts, double seconds) {
    if (budget_ <= 0)
        return;
    const double excess = std::min(watts / budget_ - 1, 2.0);
    level_ = std::clamp(level_ * std::exp(-excess * std::min(seconds / kResponseSeconds, 0.5)), kLowestLevel, 1.0);
}

Grant PowerCap::narrowed(Grant grant) const {
    for (int* threads : {&grant.threads, &grant.longLaunchThreads})
        *threads = static_cast<int>(std::ceil(*threads * level_));
    return grant;
}

} // namespace aira::airad
