#include "dispatch/placement/course.hpp"

#include <algorithm>
#include <span>

namespace aira::placement {
namespace {

constexpr std::uint64_t kManyLaunches = 16;
constexpr double kOverdue = 100; // In trips. An exception or a longjmp leaves a loop without a word.

} // namespace

std::size_t Course::find(std::uint64_t id) const {
    const auto open = std::span(loops_).first(depth_);
    return std::ranges::find(open, id, &Loop::id) - open.begin();
}

void Course::leave(std::uint64_t id) {
    depth_ = find(id);
}

void Course::trip(std::uint64_t id, double distance, double step, double (*clock)()) {
    const std::size_t level = find(id);
    if (level == loops_.size())
        return;
    Loop& loop = loops_[level];
    if (level == depth_ || distance > loop.distance) {
        const double now = clock();
        loop = {id, step, now, distance, now, launches_};
    } else if (loop.launches != launches_ && distance < loop.distance) {
        const double now = clock();
        loop.step = loop.distance - distance;
        loop.paces = {loop.paces[1], (now - loop.time) / loop.step};
        loop.distance = distance;
        loop.time = now;
        loop.launches = launches_;
    }
    depth_ = level + 1;
}

/// A first trip also creates threads and touches pages, so it counts only if it is made of many launches.
std::optional<double> Course::secondsLeft(const Loop& loop, double now) const {
    const double running = now - loop.time;
    if (const auto [shorter, longer] = std::ranges::minmax(loop.paces); shorter > 0) {
        if (running > kOverdue * longer * loop.step)
            return std::nullopt;
        return std::max(shorter * loop.distance - running, 0.0);
    }
    if (loop.step > 0 && launches_ - loop.launches >= kManyLaunches)
        return running * std::max(loop.distance / loop.step - 1, 0.0);
    return std::nullopt;
}

std::optional<Outlook> Course::outlook(double now) const {
    std::optional<Outlook> longest;
    for (const Loop& loop : std::span(loops_).first(depth_)) {
        if (const auto left = secondsLeft(loop, now); left && (!longest || *left > longest->left))
            longest = {longest ? longest->elapsed : now - loop.start, *left};
    }
    return longest;
}

double Course::tripsLeft() const {
    double most = 0;
    for (const Loop& loop : std::span(loops_).first(depth_))
        most = std::max(most, loop.step > 0 ? loop.distance / loop.step - 1 : 0);
    return most;
}

} // namespace aira::placement
