/// Deals the trips of one loop out to processors of unknown and changing speed. It does no I/O and reads no clock.
///
/// Devices take chunks from the front and the CPU from the back, so that each side's data stays where it was last
/// time. A worker begins with a small chunk, which grows for as long as its throughput rises. Towards the end, each
/// takes half of what it could do by the time that all together would finish, and at last all of that.
#pragma once

#include "dispatch/expressions.hpp"

#include <optional>
#include <vector>

namespace aira {

class ChunkScheduler {
public:
    static constexpr std::size_t kCpu = 0;

    struct Worker {
        bool active = true;
        double speed = 0;                ///< In trips a second; 0 if it is not known.
        std::uint64_t least = 1;         ///< With fewer trips, part of it would be idle.
        std::uint64_t most = UINT64_MAX; ///< More would not fit in its memory.
        std::uint64_t planned = 0;       ///< If not 0, the size of its first chunk.
        std::uint64_t quota = 0;         ///< If not 0, it runs this many trips, whatever its speed.

        std::uint64_t tripsRun = 0;
        double secondsRun = 0;
    };

    ChunkScheduler(std::uint64_t trips, const std::vector<Worker>& workers);

    /// Nothing means that this worker is done: there is no more, or the others would finish it sooner.
    std::optional<Chunk> take(std::size_t worker, double now);
    void finish(std::size_t worker, double now);
    /// Its chunk has not run. If that was for want of memory, it tries a smaller one; otherwise it gets no more.
    void giveBack(std::size_t worker, bool tooLarge);

    /// Whether there is any chunk left to take.
    [[nodiscard]] bool hasWork() const { return front_ < back_ || !returned_.empty(); }
    /// Once no device will take another: what the CPU must still run, last first.
    std::optional<Chunk> takeLeftover();

    [[nodiscard]] const Worker& worker(std::size_t number) const { return states_[number]; }

private:
    struct State : Worker {
        Chunk current{0, 0};
        double since = 0;
        std::uint64_t next = 0; ///< The size that it has grown to.
        double shortest = 0;    ///< Of its chunks' times.
        double lastSpeed = 0;
    };

    [[nodiscard]] std::uint64_t tripsLeft() const;
    [[nodiscard]] double secondsToFinish(double now) const;
    std::uint64_t sizeFor(State& state, double now);

    std::uint64_t trips_;
    std::uint64_t front_ = 0;
    std::uint64_t back_;
    std::vector<Chunk> returned_;
    std::vector<State> states_;
};

} // namespace aira
