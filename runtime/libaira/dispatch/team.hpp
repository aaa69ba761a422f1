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
/// At a meeting each thread takes its seat, which is in a cache line of its own. Thread 0 waits for them all, closes
/// the meeting, decides, launches, and announces the verdict. A thread that waits too long for a meeting to be closed
/// calls it off: another may be spinning on a flag that a waiting thread has yet to set.
///
/// Writing the word costs more than the shortest loops take. A thread that expects no meeting may therefore pass by,
/// and note that only in its seat. Should another open a meeting after all, the note ends it.
#pragma once

#include <aira/stub.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>

namespace aira {

/// One thread's place at meetings.
struct alignas(64) Seat {
    std::atomic<std::uint64_t> meeting{0}; ///< The last that it came to.
    std::atomic<std::uint64_t> passed{0};  ///< The last loop that it passed by.
    const aira_loop* loop = nullptr;       ///< Its own at that meeting. Thread 0 may use it until the verdict.
};

class Team {
public:
    Team() = default;
    Team(const Team&) = delete;
    Team& operator=(const Team&) = delete;
    ~Team() { delete[] seats_.value.load(); }

    /// Which loop of the region a thread is at, counting from 1, and how it is to wait.
    struct Turn {
        std::uint64_t loop = 0;
        unsigned size = 1;
        unsigned thread = 0;
        std::optional<std::chrono::milliseconds> patience{};
        bool spin = false; ///< Each thread has a core to itself, so that a short wait need not sleep.
    };

    enum class Arrival : std::uint8_t {
        RunHere,   ///< The loop runs on the CPU: another thread gave up waiting, or passed by.
        CalledOff, ///< So it does, and it was this thread.
        Met,
    };

    struct Verdict {
        bool offloaded = false;
        std::uint64_t part = 0; ///< This and the rest are as in aira_loop.
        std::uint64_t skipped = 0;
        void* split = nullptr;

        friend bool operator==(const Verdict&, const Verdict&) = default;
    };

    /// Whether some thread has proposed already, which saves working out a proposal.
    [[nodiscard]] bool proposed(std::uint64_t loop) const;

    /// For a proposal that takes locks, over which a whole team would go to sleep. The first thread to ask gets false,
    /// and is to work it out. The others spin until it has joined, or get false too after some microseconds.
    bool awaitProposal(std::uint64_t loop);

    /// Never waits. True if there is a meeting, which this thread must then attend; otherwise the loop runs on
    /// the CPU. `meet` counts only from the first thread to arrive.
    bool join(std::uint64_t loop, bool meet);

    /// In place of join(), for a thread that wants the CPU. False if a meeting is open, which it must then join.
    bool passBy(const Turn& turn);

    /// If they met, thread 0 must now announce a verdict, and the others have been given it.
    Arrival attend(const Turn& turn, const aira_loop& mine, Verdict& verdict);

    /// By thread number. They are made when first needed.
    std::span<Seat> seats(unsigned size);
    void announce(std::uint64_t loop, Verdict verdict);

private:
    /// Keeps what follows out of its cache line.
    template <class Value>
    struct Apart {
        Value value{};
        std::array<char, 64> gap;
    };

    /// Where threads sleep until something changes.
    class Bell {
    public:
        /// Returns `done()`, once it is true or the patience has run out.
        template <class Predicate>
        bool waitUntil(Predicate done, std::optional<std::chrono::milliseconds> patience, bool spin);
        void ring();

    private:
        std::atomic<std::uint32_t> rings_{0};
        std::atomic<unsigned> sleepers_{0};
    };

    Arrival lead(const Turn& turn);
    Arrival follow(const Turn& turn, Verdict& verdict);
    /// Fails if the meeting is no longer open.
    bool end(std::uint64_t loop, std::uint64_t stage);

    std::atomic<std::uint64_t> proposing_{0}; ///< The last loop that awaitProposal() was asked about.
    Apart<std::atomic<std::uint64_t>> word_;  ///< The loop's number, and the stage of its meeting.
    Verdict verdict_;
    Apart<std::atomic<std::uint64_t>> decided_; ///< The loop that the verdict is for.
    Bell leadersBell_;
    Apart<Bell> followersBell_;
    Apart<std::atomic<Seat*>> seats_;
};

} // namespace aira
