/// Follows one thread through the serial loops that launch kernels, to tell how long they will go on.
///
/// Without this, the only evidence that the GPU will pay is the time already lost, so a long program would start it
/// late and one that is about to end would start it for nothing.
#pragma once

#include <aira/stub.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace aira::placement {

/// In seconds, of the loops whose pace is known.
struct Outlook {
    double elapsed = 0; ///< In the outermost.
    double left = 0;    ///< In the one that has the longest to go.
};

/// What has come between the kernels since the outermost loop began, and is likely to use their data.
struct Interludes {
    double boundShare = 0; ///< The time in parallel code that can run only on the CPU, over all other time.
    double touches = 0;    ///< For each launch: the trips whose serial code has used the kernels' arrays,
    double sweeping = 0;   ///< and the seconds of serial code, if that runs through them.
};

/// Sees whether a kernel's launches dwindle as their loop goes on, as an elimination's do.
class Dwindling {
public:
    /// For each launch. Returns the mean work of those to come, as a part of this one's.
    double meanAhead(double work, double tripsLeft);

private:
    double lastWork_ = 0;
    bool hasGrown_ = false; ///< Then the loop has been through once, and its pace tells the rest.
};

/// What the GPU would have saved so far.
class Forgone {
public:
    [[nodiscard]] double total() const { return total_; }
    /// Since the outermost loop of that Course::nest began.
    [[nodiscard]] double within(std::uint64_t nest) const { return nest == nest_ ? total_ - earlier_ : 0; }
    /// Losses cancel savings, but leave no debt. Returns the change in the total.
    double add(double seconds, std::uint64_t nest) {
        if (std::exchange(nest_, nest) != nest)
            earlier_ = total_;
        const double before = std::exchange(total_, std::max(total_ + seconds, 0.0));
        earlier_ = std::min(earlier_, total_);
        return total_ - before;
    }
    void absorb(const Forgone& other, std::uint64_t nest) {
        add(other.total_, nest);
        earlier_ += other.total_ - other.within(nest);
    }

private:
    double total_ = 0;
    double earlier_ = 0;
    std::uint64_t nest_ = 0;
};

class Course {
public:
    /// A loop begins a trip. `distance` is how far its counter is from its bound; `step` is 0 if it is not known.
    void trip(std::uint64_t id, double distance, double step, double (*clock)(), aira_touch touch = AIRA_TOUCH_NONE);
    void leave(std::uint64_t id);
    void launched() { ++launches_; }
    /// After an outermost `parallel` construct on the CPU.
    void ranInParallel(double seconds) { tally_.parallel += seconds; }
    void ranBoundToCpu(double start, double seconds) {
        tally_.firstBound = tally_.bound > 0 ? tally_.firstBound : start;
        tally_.bound += seconds;
    }

    [[nodiscard]] std::optional<Outlook> outlook(double now) const;
    /// After the present one, if inner loops stay as long. It is known before any pace is.
    [[nodiscard]] double tripsLeft() const;
    [[nodiscard]] Interludes interludes(double now) const;
    /// Changes whenever an outermost loop begins.
    [[nodiscard]] std::uint64_t nest() const { return nests_; }
    /// Since the outermost began; 0 outside all.
    [[nodiscard]] double secondsInLoops(double now) const { return depth_ > 0 ? now - loops_[0].start : 0; }

private:
    struct Loop {
        std::uint64_t id = 0;
        double step = 0;
        double start = 0;
        double length = 0;   ///< The distance at the start.
        double distance = 0; ///< This and the next two are from the last trip that followed a launch.
        double time = 0;
        std::uint64_t launches = 0;
        /// Seconds for a unit of distance, in the last two stretches; 0 until then. A stretch is a trip, or an eighth
        /// of those so far, so that uneven trips even out.
        std::array<double, 2> paces{};
        double stretchDistance = distance; ///< Where and when the present one began.
        double stretchTime = time;
    };

    /// Since the outermost loop began.
    struct Tally {
        std::uint64_t launchesBefore = 0;
        double parallel = 0;
        double bound = 0;
        double firstBound = 0; ///< When that began. What came before may have waited for a new team.
        double touches = 0;
        bool sweeps = false;
    };

    [[nodiscard]] std::size_t find(std::uint64_t id) const;
    [[nodiscard]] std::optional<double> secondsLeft(const Loop& loop, double now, std::optional<double> inTrip) const;

    std::array<Loop, 6> loops_{}; ///< Outermost first.
    std::size_t depth_ = 0;
    std::uint64_t launches_ = 0;
    std::uint64_t nests_ = 0;
    Tally tally_;
};

} // namespace aira::placement
