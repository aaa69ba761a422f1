/// How the threads of a team agree on where a `for` runs.
///
/// Either all of them run the original loop or none does. On the CPU they must not wait for one another: `nowait`
/// loops let threads drift apart, and hand-made pipelines depend on that. Yet a device may take a loop only once every
/// thread has reached it, because earlier loops must be complete and private variables must be compared.
///
/// All threads meet the same loops in the same order, so each counts them. One shared word holds the number of the
/// latest loop that any thread has reached. The first to reach a loop writes its number there, together with a
/// proposal: the CPU, or a meeting. Later threads follow it. A thread that finds a higher number than its own knows
/// that its loop ran on the CPU, since nobody gets past a meeting that it has not attended, unless the meeting is
/// called off, which also means the CPU.
///
/// At a meeting thread 0 waits for the rest, decides, launches, and announces the verdict. A thread that waits too long
/// for the others calls the meeting off: one of them may be spinning on a flag that a waiting thread has yet to set.
#pragma once

#include <aira/stub.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

namespace aira {

/// A thread's loop, for thread 0 to launch with. It must stay where it is until the verdict.
struct Seat {
    const aira_loop* loop = nullptr;
    std::uint64_t thread = 0;
    const Seat* next = nullptr;
};

class Team {
public:
    /// Which loop of the region a thread is at, counting from 1, and who it is.
    struct Turn {
        std::uint64_t loop;
        unsigned size;
        bool leader;
    };

    enum class Arrival : std::uint8_t {
        RunHere,   ///< The loop runs on the CPU: another thread gave up waiting.
        CalledOff, ///< So it does, and it was this thread.
        Met,       ///< All have come. Thread 0 must go on with lead(), and the others with follow().
    };

    struct Verdict {
        bool offloaded = false;
        std::uint64_t part = 0; ///< As in aira_loop.

        friend bool operator==(const Verdict&, const Verdict&) = default;
    };

    static constexpr unsigned kMaxSize = 0xffff;

    /// Whether some thread has proposed already, which saves working out a proposal.
    [[nodiscard]] bool proposed(std::uint64_t loop) const;

    /// Never waits. True if there is a meeting, which this thread must then attend; otherwise the loop runs on the CPU.
    /// `meet` counts only from the first thread to arrive.
    bool join(Turn turn, const aira_loop& mine, bool meet);

    /// `spin` says that each thread has a core to itself, so that a short wait need not sleep.
    Arrival attend(Turn turn, std::optional<std::chrono::milliseconds> patience, bool spin);

    /// Thread 0's loop, for the others to compare theirs with before they follow. They do that side by side, which is
    /// several times quicker than thread 0 reading from every other core.
    [[nodiscard]] const aira_loop& leadersLoop() const { return *leadersLoop_.value; }

    /// Before follow(), where thread 0 needs every thread's loop.
    void sit(Seat& seat);
    /// After lead(): those who sat.
    const Seat* takeSeats() { return seats_.exchange(nullptr); }

    /// Waits for announce(). `dissent` is this thread's loop if it differs from thread 0's.
    Verdict follow(Turn turn, const aira_loop* dissent, bool spin);

    /// Waits for all others to follow, and returns one's dissent.
    const aira_loop* lead(Turn turn, bool spin);

    /// Releases the other threads.
    void announce(std::uint64_t loop, Verdict verdict);

private:
    using Deadline = std::chrono::steady_clock::time_point;

    /// Keeps what follows out of its cache line.
    template <class Value>
    struct Apart {
        Value value{};
        std::array<char, 64> gap;
    };

    /// Sleeps until `done()` or the deadline, and returns `done()`.
    template <class Predicate>
    bool waitUntil(Predicate done, Deadline deadline, bool spin);
    void wake();

    Apart<std::atomic<std::uint64_t>> word_; ///< The loop's number, whether it is a meeting, and who is there.
    Apart<const aira_loop*> leadersLoop_;
    std::atomic<const aira_loop*> dissent_{nullptr};
    std::atomic<const Seat*> seats_{nullptr};
    Apart<std::atomic<unsigned>> following_;
    Verdict verdict_;
    std::atomic<std::uint64_t> decided_{0}; ///< The loop that the verdict is for.
    std::atomic<std::uint32_t> signal_{0};  ///< A futex that changes whenever a waiter might be done.
    Apart<std::atomic<unsigned>> sleepers_;
};

} // namespace aira
