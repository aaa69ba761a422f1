#include "dispatch/team.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <memory>

namespace aira {
namespace {

// The word: the loop's number, and below it the stage.
constexpr std::uint64_t kOnCpu = 0;
constexpr std::uint64_t kOpen = 1;
constexpr std::uint64_t kClosed = 2;
constexpr std::uint64_t kStages = 4;

std::uint64_t wordFor(std::uint64_t loop, std::uint64_t stage) {
    return loop * kStages + stage;
}

void relax() {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

} // namespace

template <class Predicate>
bool Team::Bell::waitUntil(Predicate done, std::optional<std::chrono::milliseconds> patience, bool spin) {
    using Clock = std::chrono::steady_clock;
    // Some milliseconds, as OpenMP's barriers do. A team that has slept may wake several to a core, and stall.
    constexpr int kSpins = 100'000;
    for (int spins = spin ? kSpins : 1; spins > 0; --spins) {
        if (done())
            return true;
        relax();
    }
    const Clock::time_point deadline = patience ? Clock::now() + *patience : Clock::time_point::max();
    bool result = false;
    for (++sleepers_;;) {
        const std::uint32_t rings = rings_.load();
        result = done();
        const std::chrono::nanoseconds left = deadline - Clock::now();
        if (result || left.count() <= 0)
            break;
        constexpr long kLongestNap = 999'999'999;
        const timespec nap{0, std::min<long>(left.count(), kLongestNap)};
        syscall(SYS_futex, &rings_, FUTEX_WAIT_PRIVATE, rings, &nap, nullptr, 0);
    }
    --sleepers_;
    return result;
}

void Team::Bell::ring() {
    if (sleepers_.load() == 0)
        return;
    ++rings_;
    syscall(SYS_futex, &rings_, FUTEX_WAKE_PRIVATE, INT32_MAX, nullptr, nullptr, 0);
}

bool Team::proposed(std::uint64_t loop) const {
    return word_.value.load(std::memory_order_relaxed) >= wordFor(loop, 0);
}

bool Team::awaitProposal(std::uint64_t loop) {
    constexpr int kSpins = 1000;
    if (proposing_.load(std::memory_order_relaxed) != loop && proposing_.exchange(loop) != loop)
        return false;
    for (int spins = 0; spins < kSpins && !proposed(loop); ++spins)
        relax();
    return proposed(loop);
}

bool Team::join(std::uint64_t loop, bool meet) {
    std::uint64_t word = word_.value.load();
    while (word < wordFor(loop, 0)) {
        if (word_.value.compare_exchange_weak(word, wordFor(loop, meet ? kOpen : kOnCpu)))
            return meet;
    }
    return word == wordFor(loop, kOpen);
}

bool Team::passBy(const Turn& turn) {
    if (word_.value.load(std::memory_order_relaxed) == wordFor(turn.loop, kOpen))
        return false;
    seats(turn.size)[turn.thread].passed.store(turn.loop, std::memory_order_relaxed);
    return true;
}

bool Team::end(std::uint64_t loop, std::uint64_t stage) {
    std::uint64_t open = wordFor(loop, kOpen);
    if (!word_.value.compare_exchange_strong(open, wordFor(loop, stage)))
        return false;
    if (stage == kOnCpu) {
        leadersBell_.ring();
        followersBell_.value.ring();
    }
    return true;
}

std::span<Seat> Team::seats(unsigned size) {
    Seat* seats = seats_.value.load();
    if (seats == nullptr) {
        auto fresh = std::make_unique<Seat[]>(size);
        if (seats_.value.compare_exchange_strong(seats, fresh.get()))
            seats = fresh.release();
    }
    return {seats, size};
}

Team::Arrival Team::attend(const Turn& turn, const aira_loop& mine, Verdict& verdict) {
    Seat& seat = seats(turn.size)[turn.thread];
    seat.loop = &mine;
    seat.meeting = turn.loop;
    return turn.thread == 0 ? lead(turn) : follow(turn, verdict);
}

Team::Arrival Team::follow(const Turn& turn, Verdict& verdict) {
    leadersBell_.ring();
    // The verdict is announced before the word can move on, and stays until this thread has come to another meeting.
    const auto decided = [&] { return decided_.value.load() == turn.loop; };
    const auto over = [&] {
        const std::uint64_t word = word_.value.load();
        return (word != wordFor(turn.loop, kOpen) && word != wordFor(turn.loop, kClosed)) || decided();
    };
    const Seat& leaders = seats(turn.size).front();
    const auto settled = [&] { return over() || leaders.passed.load() >= turn.loop; };
    const bool inTime = followersBell_.value.waitUntil(settled, turn.patience, turn.spin);
    if (!over()) {
        if (end(turn.loop, kOnCpu))
            return inTime ? Arrival::RunHere : Arrival::CalledOff;
        followersBell_.value.waitUntil(over, std::nullopt, false);
    }
    if (!decided())
        return Arrival::RunHere;
    verdict = verdict_;
    return Arrival::Met;
}

Team::Arrival Team::lead(const Turn& turn) {
    const auto isSeated = [&](const Seat& seat) { return seat.meeting.load() == turn.loop; };
    const auto hasPassed = [&](const Seat& seat) { return seat.passed.load() >= turn.loop; };
    bool complete = false;
    const auto settled = [&] {
        // Not all_of, which would wait for each cache line before it asks for the next.
        complete = std::ranges::count_if(seats(turn.size), isSeated) == turn.size;
        return complete || word_.value.load() != wordFor(turn.loop, kOpen) ||
               std::ranges::any_of(seats(turn.size), hasPassed);
    };
    const bool inTime = leadersBell_.waitUntil(settled, turn.patience, turn.spin);
    if (complete)
        return end(turn.loop, kClosed) ? Arrival::Met : Arrival::RunHere;
    return end(turn.loop, kOnCpu) && !inTime ? Arrival::CalledOff : Arrival::RunHere;
}

void Team::announce(std::uint64_t loop, Verdict verdict) {
    verdict_ = verdict;
    decided_.value.store(loop);
    followersBell_.value.ring();
}

} // namespace aira
