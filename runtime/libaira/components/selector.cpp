#include "components/selector.hpp"

#include <algorithm>
#include <utility>

namespace aira::components {

Selector::Choice Selector::choose(std::span<const Option> options) {
    constexpr double kGamble = 3; // A trial may be expected to take this many times the best, beyond the allowance.
    constexpr double kMostMarkUp = 16;
    const auto indexOf = [&](auto position) { return static_cast<std::size_t>(position - options.begin()); };
    const auto recurring = [](const Option& o) { return o.estimate.seconds > 0 ? o.estimate.seconds : 1e300; };
    const auto total = [&](const Option& o) { return recurring(o) + o.once; };
    lastForgone_ = 0;
    const auto best = std::ranges::min_element(options, {}, total);
    if (best->estimate.seconds == 0)
        return {indexOf(std::ranges::min_element(options, {}, &Option::once)), true};

    if (const auto quickest = std::ranges::min_element(options, {}, recurring); quickest != best) {
        lastForgone_ = total(*best) - recurring(*quickest);
        forgone_ += lastForgone_;
        if (forgone_ >= markUp_ * quickest->once) {
            forgone_ = 0;
            markUp_ = std::min(2 * markUp_, kMostMarkUp);
            paidFor_ = indexOf(quickest);
            return {paidFor_};
        }
    } else if (indexOf(best) == paidFor_) {
        markUp_ = std::max(markUp_ / 2, 1.0);
    }
    const auto trial = std::ranges::find_if(options, [&](const Option& o) {
        return &o != &*best && !o.estimate.measured && o.estimate.atBest < recurring(*best) &&
               o.estimate.seconds + o.once <= allowance_ + kGamble * total(*best);
    });
    if (trial == options.end() || allowance_ < 0 || !best->estimate.measured)
        return {indexOf(best)};
    bestSeconds_ = total(*best);
    return {indexOf(trial), true};
}

void Selector::ran(double seconds) {
    constexpr double kThrift = 0.05;
    const double best = std::exchange(bestSeconds_, 0);
    allowance_ += best > 0 ? std::min(best - seconds, 0.0) : kThrift * seconds;
}

void Selector::repeat(int calls, double seconds) {
    forgone_ += calls * lastForgone_;
    ran(calls * seconds);
}

} // namespace aira::components
