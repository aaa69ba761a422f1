#include "client/pinning.hpp"

#include "client/cpu_order.hpp"
#include "client/openmp_runtime.hpp"
#include "device/thread_binding.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>

namespace aira::client {
namespace {

using protocol::CpuMask;
using protocol::Placement;

thread_local int pinnedThreads = 0;
thread_local CpuMask leftOut{};

struct Move {
    pthread_t leader;
    cpu_set_t inherited; ///< The leader's mask, which a new worker starts with.
    cpu_set_t target;
};

void moveWorker(void* argument) {
    thread_local cpu_set_t given;
    const auto& move = *static_cast<const Move*>(argument);
    cpu_set_t current;
    if (pthread_equal(pthread_self(), move.leader) != 0 || sched_getaffinity(0, sizeof current, &current) != 0)
        return;
    const bool oursToMove = CPU_EQUAL(&current, &move.inherited) || CPU_EQUAL(&current, &given);
    if (oursToMove && sched_setaffinity(0, sizeof move.target, &move.target) == 0)
        given = move.target;
}

void visit(int cpu) {
    cpu_set_t own;
    if (sched_getcpu() == cpu || sched_getaffinity(0, sizeof own, &own) != 0 || !CPU_ISSET(cpu, &own))
        return;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    if (sched_setaffinity(0, sizeof only, &only) == 0)
        sched_setaffinity(0, sizeof own, &own);
}

struct Parting {
    CpuClaims claims;
    std::atomic<int> arrived{0};
};

/// Nobody moves until all have said where they are. One that spun meanwhile would keep its neighbour waiting, and be
/// moved by Linux to the very CPU that the neighbour then takes.
void takeOwnCpu(void* argument) {
    auto& [claims, arrived] = *static_cast<Parting*>(argument);
    const int here = sched_getcpu();
    std::optional<int> mine = here >= 0 && claims.take(here) ? std::optional(here) : std::nullopt;
    const int team = openMpRuntime().teamSize();
    for (++arrived; arrived < team;)
        sched_yield();
    if (cpu_set_t own; !mine && here >= 0 && sched_getaffinity(0, sizeof own, &own) == 0)
        mine = claims.takeNext(here, std::bit_cast<CpuMask>(own));
    if (mine)
        visit(*mine);
}

/// The CPUs that the calling thread may use, neighbours together, beginning with the one that it is on.
std::vector<int> cpusFromHere() {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return {};
    std::vector<int> order = orderCpus(std::bit_cast<CpuMask>(allowed));
    std::ranges::rotate(order, std::ranges::find(order, sched_getcpu()));
    return order;
}

/// OMP_PROC_BIND=false counts too: it asks that threads be left free.
bool userPlacesThreads() {
    return openMpBindsThreads() || std::getenv("OMP_PROC_BIND") != nullptr;
}

} // namespace

void pinWorkers(const CpuMask& cpus, int threads, Placement placement) {
    thread_local CpuMask pinnedTo{};
    thread_local Placement pinnedAs = Placement::Free;
    const bool free = cpus == CpuMask{} && placement == Placement::Free;
    if (threads <= 1 || (cpus == pinnedTo && placement == pinnedAs && (threads == pinnedThreads || free)))
        return;
    pinnedAs = placement;
    pinnedTo = cpus;
    pinnedThreads = threads;
    leftOut = {};

    Move move{pthread_self(), {}, std::bit_cast<cpu_set_t>(cpus)};
    const auto parallel = openMpRuntime().parallel;
    if (parallel == nullptr || userPlacesThreads() || sched_getaffinity(0, sizeof move.inherited, &move.inherited) != 0)
        return;
    CPU_AND(&move.target, &move.target, &move.inherited);
    if (CPU_COUNT(&move.target) == 0)
        move.target = move.inherited;
    if (placement != Placement::Free) {
        const CpuMask placed =
            place(orderCpus(std::bit_cast<CpuMask>(move.target)), sched_getcpu(), threads, placement);
        move.target = placed != CpuMask{} ? std::bit_cast<cpu_set_t>(placed) : move.target;
    }
    parallel(moveWorker, &move, threads, 0);
    cpu_set_t others;
    CPU_XOR(&others, &move.inherited, &move.target);
    leftOut = cpus == CpuMask{} ? std::bit_cast<CpuMask>(others) : CpuMask{};
}

void spreadTeam(int threads, std::chrono::nanoseconds now) {
    constexpr std::chrono::milliseconds kInterval{10};
    static const auto* const order = new std::vector(cpusFromHere()); // Launches can come after destructors.
    thread_local std::chrono::nanoseconds due{};
    const OpenMpRuntime& runtime = openMpRuntime();
    if (threads <= 1 || threads > std::ssize(*order) || now < due || runtime.parallel == nullptr ||
        runtime.threadNumber == nullptr || userPlacesThreads())
        return;
    due = now + kInterval;
    const auto goHome = [](void* team) {
        visit(order->at(openMpRuntime().threadNumber() * order->size() / *static_cast<const int*>(team)));
    };
    runtime.parallel(goHome, &threads, threads, 0);
}

void partTeam(int threads) {
    using Clock = std::chrono::steady_clock;
    constexpr int kThrift = 50;
    constexpr std::chrono::seconds kCredit{1}; // A few stalls in a row are all attended to.
    thread_local Clock::time_point paidUntil{};
    const OpenMpRuntime& runtime = openMpRuntime();
    const Clock::time_point start = Clock::now();
    if (start + kCredit < paidUntil || runtime.parallel == nullptr || runtime.teamSize == nullptr ||
        userPlacesThreads())
        return;
    Parting parting;
    runtime.parallel(takeOwnCpu, &parting, threads, 0);
    paidUntil = std::max(paidUntil, start) + kThrift * (Clock::now() - start);
}

CpuMask cpusBeside(int threads) {
    return threads == pinnedThreads ? leftOut : CpuMask{};
}

} // namespace aira::client
