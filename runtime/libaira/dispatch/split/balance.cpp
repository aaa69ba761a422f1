#include "dispatch/split/balance.hpp"

#include <algorithm>
#include <numeric>

namespace aira {
namespace {

constexpr double kLongSeconds = 0.1;
constexpr int kLaunchesALook = 8;
constexpr double kUneven = 1.12;

} // namespace

void Balance::divide(std::uint64_t trips, std::span<const double> speeds) {
    const double total = std::reduce(speeds.begin(), speeds.end());
    const std::uint64_t spare = trips - speeds.size();
    shares_.clear();
    for (const double speed : speeds)
        shares_.push_back(1 + static_cast<std::uint64_t>(static_cast<double>(spare) * (speed / total)));
    *std::ranges::max_element(shares_) += trips - std::reduce(shares_.begin(), shares_.end());
    seconds_.assign(speeds.size(), 0);
    launches_ = -1; // The next one moves data.
}

void Balance::learn(std::span<const std::uint64_t> trips, std::span<const double> seconds) {
    if (std::ranges::min(trips) == 0 || std::ranges::max(seconds) > kLongSeconds) {
        shares_.clear();
        return;
    }
    if (!std::ranges::equal(trips, shares_)) {
        seconds_.assign(seconds.begin(), seconds.end());
    } else {
        if (++launches_ > 0)
            std::ranges::transform(seconds_, seconds, seconds_.begin(), std::plus());
        if (launches_ < kLaunchesALook)
            return;
        launches_ = 0;
        if (std::ranges::max(seconds_) <= kUneven * std::ranges::min(seconds_)) {
            std::ranges::fill(seconds_, 0);
            return;
        }
    }
    std::vector<double> speeds(trips.size());
    std::ranges::transform(trips, seconds_, speeds.begin(), std::divides());
    divide(std::reduce(trips.begin(), trips.end()), speeds);
}

} // namespace aira
