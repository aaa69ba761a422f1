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
    return loopOf(word_.load(std::memory_order_relaxed)) >= loop;
}

bool Team::join(Turn turn, bool meet) {
    std::uint64_t word = word_.load();
    std::uint64_t next = 0;
    do {
        if (loopOf(word) < turn.loop)
            next = turn.loop * kLoopUnit + (meet ? kMeeting + 1 : 0);
        else if (isMeeting(word, turn.loop))
            next = word + 1;
        else
            return false;
    } while (!word_.compare_exchange_weak(word, next));

    if (arrivals(next) == turn.size)
        wake();
    return isMeeting(next, turn.loop);
}

Team::Arrival Team::attend(Turn turn, Seat& seat, std::optional<std::chrono::milliseconds> patience, bool spin) {
    const Deadline deadline = patience ? std::chrono::steady_clock::now() + *patience : Deadline::max();
    bool calledOff = false;
    if (!gather(turn, deadline, spin, calledOff))
        return calledOff ? Arrival::CalledOff : Arrival::RunHere;

    // Seats are taken only now that the meeting cannot be called off, so the list never holds one that has gone.
    if (turn.leader) {
        waitUntil([&] { return seated_.load() == turn.size - 1; }, Deadline::max(), spin);
        return Arrival::Lead;
    }
    seat.next = seats_.load();
    while (!seats_.compare_exchange_weak(seat.next, &seat)) {
    }
    if (++seated_ == turn.size - 1)
        wake();
    waitUntil([&] { return verdict_.load() / 2 == turn.loop; }, Deadline::max(), spin);
    return verdict_.load() % 2 == 1 ? Arrival::Offloaded : Arrival::Declined;
}

/// Whether the whole team came. If it did, the word stays as it is until this thread has taken its seat.
bool Team::gather(Turn turn, Deadline deadline, bool spin, bool& calledOff) {
    std::uint64_t word = 0;
    const auto settled = [&] {
        word = word_.load();
        return !isMeeting(word, turn.loop) || arrivals(word) == turn.size;
    };
    while (!waitUntil(settled, deadline, spin)) {
        if (word_.compare_exchange_strong(word, turn.loop * kLoopUnit)) {
            calledOff = true;
            wake();
            return false;
        }
    }
    return isMeeting(word, turn.loop);
}

void Team::announce(std::uint64_t loop, bool offloaded) {
    seats_.store(nullptr);
    seated_.store(0);
    verdict_.store(loop * 2 + (offloaded ? 1 : 0));
    wake();
}

template <class Predicate>
bool Team::waitUntil(Predicate done, Deadline deadline, bool spin) {
    constexpr int kSpins = 8000; // Some hundreds of microseconds: a typical launch, and several futex round trips.
    for (int left = spin ? kSpins : 0; left > 0; --left) {
        if (done())
            return true;
        relax();
    }
    for (;;) {
        const std::uint32_t signal = signal_.load();
        if (done())
            return true;
        const std::chrono::nanoseconds left = deadline - std::chrono::steady_clock::now();
        if (left.count() <= 0)
            return false;
        constexpr long kLongestNap = 999'999'999;
        const timespec nap{0, std::min<long>(left.count(), kLongestNap)};
        ++sleepers_;
        syscall(SYS_futex, &signal_, FUTEX_WAIT_PRIVATE, signal, &nap, nullptr, 0);
        --sleepers_;
    }
}

void Team::wake() {
    ++signal_;
    if (sleepers_.load() > 0)
        syscall(SYS_futex, &signal_, FUTEX_WAKE_PRIVATE, INT32_MAX, nullptr, nullptr, 0);
}

} // namespace aira
