#include "power/pacer.hpp"

#include <algorithm>

namespace aira::power {
namespace {

/// A quiet phase saves up for no longer than this. It is more than a sensor's window, whose errors must cancel.
constexpr double kSavingSeconds = 0.5;
/// An OpenMP runtime's threads spin for milliseconds before they sleep, so a shorter rest would save little.
constexpr double kShortestRest = 0.02;

} // namespace

void Pacer::enter(const Goal& goal, double seconds, Draw joules) {
    balances_.resize(goal.limits.size());
    for (std::size_t i = 0; i < balances_.size(); ++i) {
        const Limit& limit = goal.limits[i];
        balances_[i] =
            std::min(balances_[i] + limit.bound * seconds - joules.on(limit.rail), limit.bound * kSavingSeconds);
    }
}

double Pacer::rest(const Judge& judge, double seconds) {
    double rest = 0;
    double allowed = 0;
    for (std::size_t i = 0; i < balances_.size(); ++i) {
        const Limit& limit = judge.goal().limits[i];
        if (!judge.restsFor(limit)) {
            balances_[i] = 0;
        } else if (const double due = -balances_[i] / (limit.bound - judge.idle().on(limit.rail)); due > rest) {
            rest = due;
            allowed = judge.longestRest(limit, seconds);
        }
    }
    allowedRest_ += allowed;
    rest = std::min(rest, allowedRest_);
    if (rest < kShortestRest)
        return 0;
    allowedRest_ = 0;
    return rest;
}

bool Pacer::isInDebt(const Judge& judge) const {
    for (std::size_t i = 0; i < balances_.size(); ++i) {
        if (balances_[i] < 0 && judge.restsFor(judge.goal().limits[i]))
            return true;
    }
    return false;
}

} // namespace aira::power
