#include "client/client.hpp"

#include "client/background_thread.hpp"
#include "client/openmp_runtime.hpp"
#include "client/passive_waiting.hpp"
#include "client/pinning.hpp"
#include "client/rest.hpp"
#include "client/session.hpp"
#include "client/team_sizer.hpp"
#include "device/thread_binding.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <mutex>
#include <thread>

namespace aira::client {
namespace {

/// A team cannot grow once it has started, so a long launch on a share would leave cores idle as others finish.
/// One of unknown length counts as long: being wrong that way costs a millisecond, and the other way has no limit.
bool isLengthy(const Work& work) {
    constexpr double kLongLaunchSeconds = 0.2;
    return work.cpuSeconds <= 0 || work.cpuSeconds >= kLongLaunchSeconds;
}

Session sessionFromEnvironment() {
    const char* priority = secure_getenv("AIRA_PRIORITY");
    return {protocol::clientSockets(protocol::SocketEnvironment::current()),
            priority != nullptr && std::string_view(priority) == "high"};
}

struct Process {
    Session session = sessionFromEnvironment();
    TeamSizer teamSizer{openMpThreadsHoldData};
    protocol::Activity activity{.threadsAreBound = openMpBindsThreads() ? 1U : 0U};
    bool watching = false;
};

std::mutex processMutex;
Process* process = nullptr; ///< Outlives main(): destructors and other threads may launch during exit.

/// A child that kept the socket would keep its parent's grant alive. It registers for itself if it launches.
void startAfreshInChild() {
    delete std::exchange(process, nullptr);
    forgetPassiveWaiting();
    processMutex.unlock();
}

class SavedErrno {
public:
    ~SavedErrno() { errno = value_; }

private:
    int value_ = errno;
};

/// The process's state, created on first use and locked while this lives.
class Locked {
public:
    Locked() {
        [[maybe_unused]] static const int registered =
            pthread_atfork([] { processMutex.lock(); }, [] { processMutex.unlock(); }, startAfreshInChild);
        lock_.lock();
        if (process == nullptr)
            process = new Process;
    }

    Process* operator->() const { return process; }

private:
    SavedErrno savedErrno_;
    std::unique_lock<std::mutex> lock_{processMutex, std::defer_lock};
};

/// Good to a few milliseconds, and several times cheaper than the precise clock.
Time coarseNow() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return std::chrono::seconds(now.tv_sec) + Time(now.tv_nsec);
}

std::uint64_t nanoseconds(double seconds) {
    constexpr double kLongest = 1e6;
    return seconds > 0 ? static_cast<std::uint64_t>(std::min(seconds, kLongest) * 1e9) : 0;
}

void countLaunch(protocol::Activity& activity, Device device, const Work& work) {
    activity.device = static_cast<std::uint64_t>(device);
    activity.residentBytes = work.residentBytes;
    if (work.gpuSeconds > 0) {
        activity.offloadableCpuNanoseconds += nanoseconds(work.cpuSeconds);
        activity.offloadableGpuNanoseconds += nanoseconds(work.gpuSeconds);
        activity.deviceBytes = work.deviceBytes;
    }
    if (device == Device::Gpu) {
        ++activity.gpuLaunches;
        ++activity.gpuInFlight;
        activity.gpuBusyNanoseconds += nanoseconds(work.gpuSeconds);
    } else {
        ++activity.cpuLaunches;
        ++activity.cpuInFlight;
    }
}

/// A team larger than its grant crowds the machine at once, before the daemon can have noticed.
bool mustWaitPassively(const protocol::LeaseGrant& grant, int threads) {
    return threads > 1 && (grant.passive != 0 || (grant.contended != 0 && threads > static_cast<int>(grant.threads)));
}

std::atomic<bool> contended{false};

/// Keeps what must be read without a lock.
void noteGrant(const protocol::LeaseGrant* grant) {
    if (const bool now = grant != nullptr && grant->contended != 0; now != wasContended())
        contended.store(now, std::memory_order_relaxed);
    setRest(grant != nullptr ? grant->rest : 0);
}

/// One region can be a whole program, and others may start or the daemon restart while it runs. So during a long
/// launch, a thread does what the next launch otherwise would.
void* watchLongLaunches(void* /*argument*/) {
    pthread_setname_np(pthread_self(), "aira-watch");
    while (true) {
        std::this_thread::sleep_for(kCheckInterval);
        const Time now = coarseNow();
        bool passive = false;
        {
            const Locked state;
            state->watching = state->activity.cpuInFlight > 0;
            if (!state->watching)
                return nullptr;
            const protocol::LeaseGrant* grant = state->session.refresh(now);
            noteGrant(grant);
            if (grant != nullptr)
                passive = mustWaitPassively(*grant, static_cast<int>(state->activity.teamUsed));
            state->session.reportBegin(state->activity);
        }
        setPassiveWaiting(passive, now);
    }
}

} // namespace

bool wasContended() {
    return contended.load(std::memory_order_relaxed);
}

Terms terms() {
    const Locked state;
    const protocol::LeaseGrant* grant = state->session.refresh(coarseNow());
    noteGrant(grant);
    if (grant == nullptr)
        return {};
    return {.governed = true,
            .reason = state->session.reason(),
            .threads = static_cast<int>(grant->threads),
            .contended = grant->contended != 0,
            .gpuAllowed = grant->gpuAllowed != 0,
            .cpuSlowdown = grant->cpuSlowdown,
            .gpuSlowdown = grant->gpuSlowdown,
            .gpuStartSlowdown = grant->gpuStartSlowdown,
            .gpu = grant->gpu};
}

std::optional<Prediction> predict(const Features& features) {
    const Locked state;
    state->session.refresh(coarseNow());
    return state->session.predict(features);
}

int beginCpu(const Work& work, Team team) {
    const SavedErrno savedErrno;
    const Time now = coarseNow();
    int threads = std::max(team.threads, 1);
    const bool lengthy = isLengthy(work);
    bool passive = false;
    bool watch = false;
    bool spread = false;
    protocol::CpuMask cpus{};
    {
        const Locked state;
        const protocol::LeaseGrant* grant = state->session.refresh(now);
        noteGrant(grant);
        if (grant != nullptr) {
            // Bound teams all begin at the first place, so smaller ones would only pile up there.
            const int granted = state->activity.threadsAreBound != 0
                                    ? threads
                                    : static_cast<int>(lengthy ? grant->longLaunchThreads : grant->threads);
            const bool tuned = team.enough > 0 && team.enough < granted;
            threads = state->teamSizer.choose(team, tuned ? team.enough : granted, lengthy || tuned, now);
            passive = mustWaitPassively(*grant, threads);
            spread = grant->spreads != 0 && grant->cpus == protocol::CpuMask{};
            if (threads <= static_cast<int>(grant->threads))
                cpus = grant->cpus;
        } else if (team.enough > 0) {
            threads = state->teamSizer.choose(team, team.enough, true, now);
        }
        if (lengthy && threads > 1 && state->session.connected())
            watch = !std::exchange(state->watching, true);
        countLaunch(state->activity, Device::Cpu, work);
        state->activity.teamWanted = std::max(team.threads, 1);
        state->activity.teamUsed = threads;
        state->session.reportBegin(state->activity);
    }
    // These may take the loader's lock, whose holder may be running a constructor that launches.
    setPassiveWaiting(passive, now);
    pinWorkers(cpus, threads, team.placement);
    if (spread && team.placement == protocol::Placement::Free)
        spreadTeam(threads, now);
    if (watch && !startBackgroundThread(watchLongLaunches))
        Locked()->watching = false;
    return threads;
}

void endCpu() {
    endDevice(Device::Cpu);
}

void beginDevice(Device device, const Work& work) {
    const SavedErrno savedErrno;
    std::shared_ptr<protocol::LeasePage> closed;
    {
        const Locked state;
        noteGrant(state->session.refresh(coarseNow()));
        countLaunch(state->activity, device, work);
        state->session.reportBegin(state->activity);
        if (device == Device::Gpu)
            closed = state->session.closedGpu();
    }
    if (closed && !awaitGpuTurn(*closed))
        Locked()->session.stall();
}

void endDevice(Device device) {
    const Locked state;
    std::uint32_t& inFlight = device == Device::Gpu ? state->activity.gpuInFlight : state->activity.cpuInFlight;
    if (inFlight > 0) // A child of a fork can end what its parent began.
        --inFlight;
    state->session.report(state->activity);
}

void startingGpu(bool starting) {
    const Locked state;
    state->activity.startingGpu = starting ? 1 : 0;
    state->session.reportBegin(state->activity);
}

void openedGpu(const GpuUuid& gpu) {
    const Locked state;
    state->activity.openedGpu = gpu;
    state->session.report(state->activity);
}

} // namespace aira::client
