#include "client/passive_waiting.hpp"

#include "client/background_thread.hpp"
#include "client/openmp_runtime.hpp"

#include <pthread.h>
#include <sys/resource.h>

#include <atomic>
#include <optional>

namespace aira::client {
namespace {

using namespace std::chrono_literals;

/// Ballast takes a thread a core to create, so it outlasts the gaps between other programs' runs.
constexpr auto kLinger = 500ms;

enum class Ballast : int { Absent, Held, Released, Impossible };

std::atomic<Ballast> ballast{Ballast::Absent};
std::atomic<std::chrono::nanoseconds> neededUntil{};

void* holdBallast(void* /*argument*/) {
    pthread_setname_np(pthread_self(), "aira-ballast");
    const OpenMpRuntime& runtime = openMpRuntime();
    runtime.parallel([](void*) {}, nullptr, runtime.processorCount(), 0);
    ballast.wait(Ballast::Held);
    ballast = Ballast::Absent;
    return nullptr;
}

bool limited(int resource, rlim_t comfortable) {
    rlimit limit{};
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur < comfortable;
}

/// libgomp ends the program if it cannot create a thread, so ballast is not for programs that live near a limit.
bool ballastIsUseful() {
    return !openMpWaitsPassively() && !limited(RLIMIT_AS, RLIM_INFINITY) && !limited(RLIMIT_DATA, RLIM_INFINITY) &&
           !limited(RLIMIT_NPROC, rlim_t{256} * openMpRuntime().processorCount());
}

bool change(Ballast from, Ballast to) {
    return ballast.load(std::memory_order_relaxed) == from && ballast.compare_exchange_strong(from, to);
}

void releaseBallast() {
    if (change(Ballast::Held, Ballast::Released))
        ballast.notify_one();
}

/// A program whose last thread calls pthread_exit must end, so ballast does not outlive the thread that asked for it.
bool releaseWhenThisThreadEnds() {
    static pthread_key_t key;
    static const bool created = pthread_key_create(&key, [](void*) { releaseBallast(); }) == 0;
    return created && pthread_setspecific(key, &key) == 0;
}

void addBallast() {
    if (!change(Ballast::Absent, Ballast::Held))
        return;
    if (!ballastIsUseful() || !releaseWhenThisThreadEnds() || !startBackgroundThread(holdBallast))
        ballast = Ballast::Impossible;
}

} // namespace

void setPassiveWaiting(bool passive, std::chrono::nanoseconds now) {
    thread_local std::optional<int> ownBlockTime;

    if (passive) {
        neededUntil.store(now + kLinger, std::memory_order_relaxed);
        const OpenMpRuntime& runtime = openMpRuntime();
        if (runtime.parallel != nullptr && runtime.processorCount != nullptr) {
            addBallast();
        } else if (runtime.setBlockTime != nullptr && runtime.getBlockTime != nullptr && !ownBlockTime) {
            ownBlockTime = runtime.getBlockTime();
            runtime.setBlockTime(0);
        }
    } else if (now >= neededUntil.load(std::memory_order_relaxed)) {
        releaseBallast();
        if (ownBlockTime)
            openMpRuntime().setBlockTime(*ownBlockTime);
        ownBlockTime.reset();
    }
}

void forgetPassiveWaiting() {
    ballast = Ballast::Absent;
}

} // namespace aira::client
