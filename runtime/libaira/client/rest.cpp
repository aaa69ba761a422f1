#include "client/rest.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <ctime>

namespace aira::client {
namespace {

constexpr double kShortestRest = 0.02;
/// Neither a long launch nor a daemon that has gone wrong may stop a program for long.
constexpr double kLongestRest = 1;
constexpr double kMostRest = 20;

constinit std::atomic<double> restPerSecond{0};

} // namespace

void setRest(double rest) {
    rest = rest > 0 ? std::min(rest, kMostRest) : 0;
    if (restPerSecond.load(std::memory_order_relaxed) != rest)
        restPerSecond.store(rest, std::memory_order_relaxed);
}

bool mustRest() {
    return restPerSecond.load(std::memory_order_relaxed) > 0;
}

void restAfter(double launchSeconds) {
    thread_local double owed = 0;
    if (!mustRest())
        return;
    owed += launchSeconds * restPerSecond.load(std::memory_order_relaxed);
    if (owed >= kShortestRest) {
        sleepFor(std::min(owed, kLongestRest));
        owed = 0;
    }
}

void sleepFor(double seconds) {
    const double whole = std::floor(seconds);
    const timespec time{static_cast<time_t>(whole), static_cast<long>((seconds - whole) * 1e9)};
    syscall(SYS_nanosleep, &time, nullptr);
}

} // namespace aira::client
