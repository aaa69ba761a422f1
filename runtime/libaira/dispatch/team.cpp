#include "dispatch/team.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

namespace aira {
namespace {

// The word: the loop's number, then a bit that proposes a meeting, then the threads that have arrived at it.
constexpr std::uint64_t kMeeting = std::uint64_t{Team::kMaxSize} + 1;
constexpr std::uint64_t kLoopUnit = kMeeting * 2;

std::uint64_t loopOf(std::uint64_t word) {
    return word / kLoopUnit;
}

bool isMeeting(std::uint64_t word, std::uint64_t loop) {
    return loopOf(word) == loop && (word & kMeeting) != 0;
}

unsigned arrivals(std::uint64_t word) {
    return word & Team::kMaxSize;
}

void relax() {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

} // namespace

bool Team::proposed(std::uint64_t loop) const {
    return loopOf(word_.value.load(std::memory_order_relaxed)) >= loop;
}

bool Team::join(Turn turn, const aira_loop& mine, bool meet) {
    if (turn.leader)
        leadersLoop_.value = &mine;
    std::uint64_t word = word_.value.load();
    std::uint64_t next = 0;
    do {
        if (loopOf(word) < turn.loop)
            next = turn.loop * kLoopUnit + (meet ? kMeeting + 1 : 0);
        else if (isMeeting(word, turn.loop))
            next = word + 1;
        else
            return false;
    } while (!word_.value.compare_exchange_weak(word, next));

    if (arrivals(next) == turn.size)
        wake();
    return isMeeting(next, turn.loop);
}

/// Once the whole team has come, the word stays as it is until the verdict.
Team::Arrival Team::attend(Turn turn, std::optional<std::chrono::milliseconds> patience, bool spin) {
    const Deadline deadline = patience ? std::chrono::steady_clock::now() + *patience : Deadline::max();
    std::uint64_t word = 0;
    const auto settled = [&] {
        word = word_.value.load();
        return !isMeeting(word, turn.loop) || arrivals(word) == turn.size;
    };
    while (!waitUntil(settled, deadline, spin)) {
        if (word_.value.compare_exchange_strong(word, turn.loop * kLoopUnit)) {
            wake();
            return Arrival::CalledOff;
        }
    }
    return isMeeting(word, turn.loop) ? Arrival::Met : Arrival::RunHere;
}

void Team::sit(Seat& seat) {
    seat.next = seats_.load();
    while (!seats_.compare_exchange_weak(seat.next, &seat)) {
    }
}

Team::Verdict Team::follow(Turn turn, const aira_loop* dissent, bool spin) {
    if (dissent != nullptr)
        dissent_ = dissent;
    if (++following_.value == turn.size - 1)
        wake();
    waitUntil([&] { return decided_.load() == turn.loop; }, Deadline::max(), spin);
    return verdict_;
}

const aira_loop* Team::lead(Turn turn, bool spin) {
    waitUntil([&] { return following_.value.load() == turn.size - 1; }, Deadline::max(), spin);
    following_.value.store(0, std::memory_order_relaxed);
    return dissent_.exchange(nullptr);
}

void Team::announce(std::uint64_t loop, Verdict verdict) {
    verdict_ = verdict;
    decided_.store(loop);
    wake();
}

template <class Predicate>
bool Team::waitUntil(Predicate done, Deadline deadline, bool spin) {
    constexpr int kSpins = 8000; // Some hundreds of microseconds: a typical launch, and several futex round trips.
    for (int spins = spin ? kSpins : 0;;) {
        const std::uint32_t signal = signal_.load();
        if (done())
            return true;
        // Spinning on what `done` reads would take its cache line from the threads that have yet to change it.
        for (; spins > 0 && signal_.load(std::memory_order_relaxed) == signal; --spins)
            relax();
        if (spins > 0)
            continue;
        const std::chrono::nanoseconds left = deadline - std::chrono::steady_clock::now();
        if (left.count() <= 0)
            return false;
        constexpr long kLongestNap = 999'999'999;
        const timespec nap{0, std::min<long>(left.count(), kLongestNap)};
        ++sleepers_.value;
        syscall(SYS_futex, &signal_, FUTEX_WAIT_PRIVATE, signal, &nap, nullptr, 0);
        --sleepers_.value;
    }
}

void Team::wake() {
    ++signal_;
    if (sleepers_.value.load() > 0)
        syscall(SYS_futex, &signal_, FUTEX_WAKE_PRIVATE, INT32_MAX, nullptr, nullptr, 0);
}

} // namespace aira
