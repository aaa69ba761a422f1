#include "dispatch/placement/course.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace aira::placement {
namespace {

constexpr std::uint64_t kManyLaunches = 16;
constexpr double kStretches = 8;
constexpr double kOverdue = 100; // In trips. An exception or a longjmp leaves a loop without a word.

} // namespace

/// Work that falls to nothing with the pth power of the trips left averages 1 / (p + 1) of what it is now.
double Dwindling::meanAhead(double work, double tripsLeft) {
    constexpr double kSteepest = 2;
    const double last = std::exchange(lastWork_, work);
    hasGrown_ = hasGrown_ || (last > 0 && work > last);
    return last == 0 || hasGrown_ ? 1 : 1 / (1 + std::min((1 - work / last) * tripsLeft, kSteepest));
}

std::size_t Course::find(std::uint64_t id) const {
    const auto open = std::span(loops_).first(depth_);
    return std::ranges::find(open, id, &Loop::id) - open.begin();
}

void Course::leave(std::uint64_t id) {
    depth_ = find(id);
}

void Course::trip(std::uint64_t id, double distance, double step, double (*clock)(), aira_touch touch) {
    const std::size_t level = find(id);
    if (level == loops_.size())
        return;
    Loop& loop = loops_[level];
    if (level == depth_ || distance > loop.distance) {
        const double now = clock();
        loop = {id, step, now, distance, distance, now, launches_};
        if (level == 0) {
            ++nests_;
            tally_ = {.launchesBefore = launches_};
        }
    } else if (loop.launches != launches_ && distance < loop.distance) {
        const double now = clock();
        tally_.touches += touch != AIRA_TOUCH_NONE ? 1 : 0;
        tally_.sweeps = tally_.sweeps || touch == AIRA_TOUCH_SWEEP;
        loop.step = loop.distance - distance;
        if (const double stretch = loop.stretchDistance - distance; stretch * kStretches >= loop.length - distance) {
            loop.paces = {loop.paces[1], (now - loop.stretchTime) / stretch};
            loop.stretchDistance = distance;
            loop.stretchTime = now;
        }
        loop.distance = distance;
        loop.time = now;
        loop.launches = launches_;
    }
    depth_ = level + 1;
}

/// `inTrip` is what the loops inside it have left. A first trip also creates threads and touches pages, so it counts
/// only if it is made of many launches. A loop's only trip, of which nothing else is known, is taken to be half done.
std::optional<double> Course::secondsLeft(const Loop& loop, double now, std::optional<double> inTrip) const {
    const double running = now - loop.time;
    if (const auto [shorter, longer] = std::ranges::minmax(loop.paces); shorter > 0) {
        if (running > kOverdue * longer * loop.step)
            return std::nullopt;
        // A stall can fill both stretches.
        const double mean = (loop.time - loop.start) / (loop.length - loop.distance);
        return std::max(std::min(shorter, mean) * loop.distance - running, 0.0);
    }
    if (loop.step <= 0 || (!inTrip && launches_ - loop.launches < kManyLaunches))
        return std::nullopt;
    const double later = std::max(loop.distance / loop.step - 1, 0.0);
    const bool innermost = &loop == &loops_.at(depth_ - 1);
    const double trip = running + inTrip.value_or(0);
    return (loop.paces[1] > 0 ? std::min(trip, loop.paces[1] * loop.step) : trip) * later +
           inTrip.value_or(innermost && loop.length <= loop.step ? running : 0);
}

std::optional<Outlook> Course::outlook(double now) const {
    std::optional<Outlook> longest;
    for (std::size_t level = depth_; level-- > 0;) {
        const Loop& loop = loops_.at(level);
        if (const auto left = secondsLeft(loop, now, longest ? std::optional(longest->left) : std::nullopt))
            longest = {now - loop.start, std::max(*left, longest ? longest->left : 0)};
    }
    return longest;
}

/// A loop inside one long region has had no construct end, so its serial time is not known.
Interludes Course::interludes(double now) const {
    const double seconds = secondsInLoops(now);
    const auto launches = static_cast<double>(launches_ - tally_.launchesBefore);
    if (seconds <= 0 || launches == 0)
        return {};
    const double serial = tally_.sweeps && tally_.parallel > 0 ? std::max(seconds - tally_.parallel, 0.0) : 0;
    constexpr double kLargestShare = 4;
    const double other = std::max(now - tally_.firstBound - tally_.bound, tally_.bound / kLargestShare);
    return {tally_.bound > 0 ? tally_.bound / other : 0, tally_.touches / launches, serial / launches};
}

double Course::tripsLeft() const {
    double left = 0;
    for (const Loop& loop : std::span(loops_).first(depth_)) {
        if (loop.step > 0)
            left = left * std::max(loop.length / loop.step, 1.0) + std::max(loop.distance / loop.step - 1, 0.0);
    }
    return left;
}

} // namespace aira::placement
