#include "dispatch/split/chunk_scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace aira {
namespace {

constexpr std::uint64_t kFirstOfUnknown = 256; // The first chunk is this part of the loop,
constexpr double kFirstOfShare = 16;           // or of its share where speeds are known.
constexpr double kShortSeconds = 4e-3;         // A shorter chunk always grows: its overhead may hide any rise.
constexpr double kTailSeconds = 0.5e-3;        // A share this short is not worth halving.
constexpr double kRising = 1.03;
constexpr double kSoaring = 1.7;
constexpr double kMemory = 0.3; // The weight of the speed so far, against the latest chunk's.

} // namespace

ChunkScheduler::ChunkScheduler(std::uint64_t trips, const std::vector<Worker>& workers) : trips_(trips), back_(trips) {
    for (const Worker& worker : workers)
        states_.push_back({worker});
}

std::uint64_t ChunkScheduler::tripsLeft() const {
    std::uint64_t left = back_ - front_;
    for (const Chunk& chunk : returned_)
        left += chunk.trips;
    return left;
}

/// If all whose speed is known shared what is left, each once its present chunk is done.
double ChunkScheduler::secondsToFinish(double now) const {
    std::vector<std::pair<double, double>> free; // in how long, and at what speed
    for (const State& state : states_) {
        if (state.active && state.speed > 0)
            free.emplace_back(std::max(state.since + state.current.trips / state.speed - now, 0.0), state.speed);
    }
    std::ranges::sort(free);
    auto work = static_cast<double>(tripsLeft());
    double speed = 0;
    for (const auto& [wait, own] : free) {
        if (speed > 0 && wait >= work / speed)
            break;
        work += wait * own;
        speed += own;
    }
    return work / speed;
}

std::uint64_t ChunkScheduler::sizeFor(State& state, double now) {
    if (state.quota > 0)
        return state.quota - state.tripsRun;
    if (state.planned > 0)
        return std::exchange(state.planned, 0);
    if (std::ranges::count_if(states_, &Worker::active) == 1)
        return UINT64_MAX;
    if (state.speed == 0)
        return std::max(state.least, trips_ / kFirstOfUnknown);
    // Otherwise ever smaller crumbs would be left for a worker that is late.
    if (state.tripsRun > 0 && static_cast<double>(tripsLeft()) <= kTailSeconds * state.speed)
        return tripsLeft();

    const double seconds = secondsToFinish(now);
    const double share = seconds * state.speed;
    const bool othersKnown = std::ranges::all_of(states_, [](const State& s) { return !s.active || s.speed > 0; });
    if (share < 0.5 * static_cast<double>(std::min(state.least, tripsLeft())) && othersKnown)
        return 0;
    const bool isTail = seconds <= std::max(kTailSeconds, 2 * state.shortest) && othersKnown;
    const double grown = state.next > 0 ? static_cast<double>(state.next) : share / kFirstOfShare;
    return std::max(state.least, static_cast<std::uint64_t>(std::ceil(isTail ? share : std::min(share / 2, grown))));
}

std::optional<Chunk> ChunkScheduler::take(std::size_t worker, double now) {
    State& state = states_[worker];
    const bool retries = worker != kCpu && !returned_.empty();
    const std::uint64_t available = retries ? returned_.back().trips : back_ - front_;
    const std::uint64_t size =
        state.active && available > 0 ? std::min({sizeFor(state, now), state.most, available}) : 0;
    state.active = size > 0;
    if (!state.active)
        return std::nullopt;
    state.since = now;
    if (retries) {
        state.current = {returned_.back().first, size};
        returned_.back() = {state.current.end(), available - size};
        if (size == available)
            returned_.pop_back();
    } else {
        state.current = {worker == kCpu ? back_ -= size : std::exchange(front_, front_ + size), size};
    }
    return state.current;
}

void ChunkScheduler::finish(std::size_t worker, double now) {
    State& state = states_[worker];
    const std::uint64_t trips = std::exchange(state.current.trips, 0);
    const double seconds = std::max(now - state.since, 1e-9);
    const double speed = static_cast<double>(trips) / seconds;
    const double rise = state.lastSpeed > 0 ? speed / state.lastSpeed : kRising;
    const std::uint64_t steadily = rise >= kRising || seconds < kShortSeconds ? 2 : 1;
    state.next = std::max(state.next, trips * (rise >= kSoaring ? 4 : steadily));
    state.speed = state.speed > 0 && rise < kSoaring ? kMemory * state.speed + (1 - kMemory) * speed : speed;
    state.lastSpeed = speed;
    state.shortest = state.shortest > 0 ? std::min(state.shortest, seconds) : seconds;
    state.tripsRun += trips;
    state.secondsRun += seconds;
}

void ChunkScheduler::giveBack(std::size_t worker, bool tooLarge) {
    State& state = states_[worker];
    const Chunk chunk = std::exchange(state.current, {0, 0});
    if (chunk.end() == front_)
        front_ = chunk.first;
    else
        returned_.push_back(chunk);
    state.most = chunk.trips / 2;
    state.active = tooLarge && state.most > 0;
}

std::optional<Chunk> ChunkScheduler::takeLeftover() {
    if (front_ < back_)
        return Chunk{front_, std::exchange(back_, front_) - front_};
    if (returned_.empty())
        return std::nullopt;
    std::ranges::sort(returned_, {}, &Chunk::first);
    const Chunk last = returned_.back();
    returned_.pop_back();
    return last;
}

} // namespace aira
