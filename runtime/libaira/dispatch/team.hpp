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

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

namespace aira {

/// One thread's place at a meeting. It must stay where it is until the verdict.
struct Seat {
    const aira_loop* loop = nullptr;
    Seat* next = nullptr;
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
        Lead,      ///< For thread 0: all are seated, and wait for announce().
        Declined,  ///< For the others: all met, and the loop runs on the CPU.
        Offloaded, ///< For the others: a device has run the loop.
    };

    static constexpr unsigned kMaxSize = 0xffff;

    /// Whether some thread has proposed already, which saves working out a proposal.
    [[nodiscard]] bool proposed(std::uint64_t loop) const;

    /// Never waits. True if there is a meeting, which this thread must then attend; otherwise the loop runs on the CPU.
    /// `meet` counts only from the first thread to arrive.
    bool join(Turn turn, bool meet);

    /// `spin` says that each thread has a core to itself, so that a short wait need not sleep.
    Arrival attend(Turn turn, Seat& seat, std::optional<std::chrono::milliseconds> patience, bool spin);

    /// After Arrival::Lead: the seats of the other threads.
    [[nodiscard]] const Seat* seats() const { return seats_.load(std::memory_order_acquire); }

    /// After Arrival::Lead: releases the other threads.
    void announce(std::uint64_t loop, bool offloaded);

private:
    using Deadline = std::chrono::steady_clock::time_point;

    bool gather(Turn turn, Deadline deadline, bool spin, bool& calledOff);

    /// Sleeps until `done()` or the deadline, and returns `done()`.
    template <class Predicate>
    bool waitUntil(Predicate done, Deadline deadline, bool spin);
    void wake();

    std::atomic<std::uint64_t> word_{0};    ///< The loop's number, whether it is a meeting, and who is there.
    std::atomic<std::uint64_t> verdict_{0}; ///< Of the last meeting: its loop, and whether it offloaded.
    std::atomic<Seat*> seats_{nullptr};
    std::atomic<unsigned> seated_{0};
    std::atomic<std::uint32_t> signal_{0}; ///< A futex that changes whenever a waiter might be done.
    std::atomic<unsigned> sleepers_{0};
};

} // namespace aira
