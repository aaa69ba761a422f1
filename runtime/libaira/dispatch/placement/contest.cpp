#include "dispatch/placement/contest.hpp"

#include <algorithm>

namespace aira::placement {
namespace {

constexpr std::size_t kRounds = 3;
constexpr double kShortest = 8e-6; // A launch under this is all overhead.
constexpr double kHopeless = 1.3;
constexpr double kUnsteady = 1.2;
constexpr double kClearlyFaster = 0.95;

} // namespace

bool Contest::isBeaten(std::size_t way) const {
    return way != 0 && times_.at(way).least > kHopeless * times_[0].least;
}

Contest::Turn Contest::next(std::size_t ways) {
    if (settled_ || ways < 2 || ++launches_ <= launchesFirst_)
        return {winner_};
    while (turns_ < kRounds * ways && isBeaten(turns_ % ways))
        ++turns_;
    if (turns_ < kRounds * ways)
        return {turns_++ % ways, true};
    settle(ways);
    return {winner_};
}

void Contest::record(std::size_t way, double seconds, double work) {
    Times& times = times_.at(way);
    times = {times.least > 0 ? std::min(times.least, seconds / work) : seconds / work,
             std::max(times.most, seconds / work)};
    settled_ = settled_ || (way == 0 && seconds < kShortest);
}

void Contest::settle(std::size_t ways) {
    settled_ = true;
    double toBeat = kClearlyFaster * times_[0].least;
    for (std::size_t way = 1; way < ways && times_[0].most <= kUnsteady * times_[0].least; ++way) {
        if (const Times& times = times_.at(way);
            times.least > 0 && times.least < toBeat && times.most <= kUnsteady * times.least) {
            toBeat = times.least;
            winner_ = way;
        }
    }
}

} // namespace aira::placement
