#include "dispatch/split/split.hpp"

#include "client/client.hpp"
#include "client/pinning.hpp"
#include "dispatch/process.hpp"

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <utility>

namespace aira {
namespace {

constexpr std::size_t kCpu = ChunkScheduler::kCpu;
constexpr std::size_t kMainDevice = 1;
/// Without conveyors, a streamed chunk takes this part of the device's memory. The rest keeps the loop's first chunks.
constexpr double kStreamedPart = 0.25;
/// Beside a stream the CPU takes this much of its share at once, since the threads that copy delay each of its
/// barriers. Not all of it: nobody can help with a chunk that turns out too large.
constexpr double kPlannedPart = 0.8;

} // namespace

bool Split::partsKeepApart(const Offload& whole, std::uint64_t trips) {
    constexpr std::uint64_t kLittle = 1 << 20;
    const Offload front(whole, {0, trips / 2});
    const Offload back(whole, {trips / 2, trips - trips / 2});
    return memory::contestedBytes(front.footprint(), back.footprint()) <= kLittle;
}

Split::Split(Binding& binding, Offload whole, const aira_loop& loop, int team, const Terms& terms)
    : binding_(binding), whole_(std::move(whole)), terms_(terms), team_(team),
      summary_{.trips = loop.trips, .iterations = loop.iterations, .problem = {}},
      crew_(whole_, loop.trips, terms.streams, terms.withAll), couriers_(crew_.couriers()),
      preparedFrom_(anythingWasResident_ ? loop.trips : 0), scheduler_(loop.trips, describeWorkers()) {
    memory::wireWhatHasPaid(terms.streams ? &whole_.footprint() : nullptr);
    // Each takes a chunk before any runs, so that all have one however short the loop.
    std::vector<std::optional<Chunk>> firsts(kMainDevice + 1 + couriers_.size());
    for (std::size_t turn = 1; turn <= firsts.size(); ++turn) {
        const std::size_t worker = turn % firsts.size();
        if (worker == kCpu || startedReady_)
            firsts[worker] = scheduler_.take(worker, memory::now());
    }
    // The memory lock is the main device's for the whole of a chunk, so the CPU gets now what it will probably need.
    firstOfCpu_ = firsts[kCpu];
    if (firstOfCpu_)
        prepareCpuFrom(firstOfCpu_->first);
    if (firstOfCpu_ && terms.cpuSeconds > 0 && scheduler_.hasWork())
        prepareCpuFrom(
            static_cast<std::uint64_t>(loop.trips * terms.cpuSeconds / (terms.cpuSeconds + terms.deviceSeconds)));

    startDevices(firsts);
}

void Split::startDevices(std::span<const std::optional<Chunk>> firsts) {
    // A thread that wakes is often put beside a busy one, though a core is idle.
    const auto spare = std::bit_cast<cpu_set_t>(client::cpusBeside(threadsOfCpu() < team_ ? threadsOfCpu() : 0));
    const std::lock_guard starting(starting_);
    for (std::size_t worker = kMainDevice; worker < firsts.size(); ++worker) {
        std::thread& thread = threads_.emplace_back(startHelperThread([this, worker, first = firsts[worker]] {
            work(worker, first);
            const std::lock_guard placed(starting_);
        }));
        if (!thread.joinable())
            work(worker, firsts[worker]);
        else if (CPU_COUNT(&spare) > 0)
            pthread_setaffinity_np(thread.native_handle(), sizeof spare, &spare);
    }
}

Split::~Split() {
    joinDevices();
}

int Split::threadsOfCpu() const {
    constexpr int kForCopying = 4; // One core in so many.
    constexpr int kForDirecting = 8;
    if (!terms_.withCpu || !terms_.streams)
        return team_;
    const int directing = std::clamp(cores_ / kForDirecting, 1, std::max(static_cast<int>(crew_.conveyors()), 1));
    const int left = cores_ - std::min(cores_ / kForCopying, crew_.carriesDirectly() ? directing : cores_);
    return team_ <= cores_ ? std::min(team_, left) : team_;
}

std::vector<ChunkScheduler::Worker> Split::describeWorkers() const {
    const auto trips = static_cast<double>(summary_.trips);
    const auto speedOf = [&](double seconds) { return seconds > 0 ? trips / seconds : 0; };
    std::vector<ChunkScheduler::Worker> workers(kMainDevice + 1 + couriers_.size());
    workers[kCpu] = {.active = terms_.withCpu,
                     .speed = speedOf(terms_.cpuSeconds),
                     .least = static_cast<std::uint64_t>(threadsOfCpu())};
    // One that is still starting must not be counted on.
    if (startedReady_)
        workers[kMainDevice].speed = speedOf(terms_.deviceSeconds);
    if (crew_.conveyors() > 0) {
        workers[kMainDevice] = {.quota = crew_.residentTrips()};
        // Their first chunks differ, so that they do not copy at the same time.
        for (std::size_t conveyor = 1; conveyor <= crew_.conveyors(); ++conveyor) {
            workers[kMainDevice + conveyor] = {.speed = speedOf(terms_.deviceSeconds * crew_.conveyors()),
                                               .most = crew_.conveyedTrips(),
                                               .planned = crew_.conveyedTrips() / conveyor};
        }
    } else if (terms_.streams) {
        const double room = kStreamedPart * static_cast<double>(Process::get().deviceCapacity());
        const auto bytesOf = [&](std::uint64_t count) {
            return static_cast<double>(memory::summary(Offload(whole_, {0, count}).footprint()).bytes);
        };
        const double each = std::max(bytesOf(summary_.trips) - bytesOf(1), 1.0) / trips;
        workers[kMainDevice].most = static_cast<std::uint64_t>(std::clamp(room / each, 1.0, trips));
    }
    if (const double share = Process::get().settings().deviceShare; share > 0 && terms_.withCpu) {
        const auto devices = static_cast<std::uint64_t>(std::ceil(share * trips));
        workers[kMainDevice].quota = crew_.conveyors() > 0 ? std::min(devices, crew_.residentTrips()) : devices;
        workers[kCpu].quota = summary_.trips - devices;
    } else if (crew_.balance() != nullptr && terms_.withCpu) {
        const std::span shares = crew_.balance()->shares();
        if (terms_.streams && shares.size() == 2)
            workers[kCpu].planned = static_cast<std::uint64_t>(kPlannedPart * static_cast<double>(shares[kCpu]));
        else if (!terms_.streams && shares.size() == workers.size())
            for (std::size_t worker = 0; worker < shares.size(); ++worker)
                workers[worker].planned = shares[worker];
    }
    return workers;
}

/// False if there is no device, or no work left for it.
bool Split::awaitDevice() {
    while (memory::deviceState() == memory::DeviceState::Opening) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        if (const std::lock_guard lock(mutex_); !scheduler_.hasWork())
            return false;
    }
    return Process::get().openDevice();
}

void Split::work(std::size_t worker, std::optional<Chunk> chunk) {
    if (!chunk && !awaitDevice())
        return;
    do {
        if (chunk)
            run(worker, *chunk);
        const std::lock_guard lock(mutex_);
        chunk = scheduler_.take(worker, memory::now());
    } while (chunk);
}

void Split::run(std::size_t worker, Chunk chunk) {
    Offload offload(whole_, chunk);
    Offload::Errand errand{worker == kMainDevice ? nullptr : couriers_[worker - kMainDevice - 1], {}, terms_.streams};
    std::deque<Offload> rest;
    std::vector<const memory::Footprint*> rivals;
    if (errand.courier == nullptr && (terms_.withCpu || !couriers_.empty())) {
        for (const Chunk other :
             {Chunk{0, couriers_.empty() ? 0 : chunk.first}, {chunk.end(), summary_.trips - chunk.end()}}) {
            if (other.trips > 0)
                rivals.push_back(&rest.emplace_back(whole_, other).footprint());
        }
        errand.rivals = rivals;
    }

    memory::LaunchResult result;
    result.reason = offload.problem();
    if (offload.problem().empty()) {
        if (errand.courier != nullptr && anythingWasResident_)
            memory::bringHome(offload.footprint());
        const std::uint64_t bytes = memory::summary(offload.footprint()).bytes;
        const double share = static_cast<double>(chunk.trips) / static_cast<double>(summary_.trips);
        const client::Device device = Process::get().clientDevice();
        client::beginDevice(device, {terms_.cpuSeconds * share, terms_.deviceSeconds * share, bytes, bytes});
        result = offload.runChunk(errand);
        client::endDevice(device);
    }

    const std::lock_guard lock(mutex_);
    if (result.outcome != memory::LaunchOutcome::Done) {
        summary_.problem = result.reason;
        scheduler_.giveBack(worker, result.tooLarge);
        return;
    }
    scheduler_.finish(worker, memory::now());
    states_.insert(states_.end(), offload.state().begin(), offload.state().end());
    summary_.deviceTrips += chunk.trips;
    summary_.kernelSeconds += result.kernelSeconds;
    summary_.transferSeconds += result.transferSeconds;
    ++summary_.chunks;
    devicesEnded_ = memory::now();
}

void Split::prepareCpuFrom(std::uint64_t first) {
    if (first < preparedFrom_)
        memory::bringHome(Offload(whole_, {first, std::exchange(preparedFrom_, first) - first}).footprint());
}

void Split::joinDevices() {
    int cancellation = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    for (std::thread& thread : threads_) {
        if (thread.joinable())
            thread.join();
    }
    pthread_setcancelstate(cancellation, nullptr);
}

Split::Step Split::next(const aira_loop& loop) {
    std::optional<Chunk> chunk = std::exchange(firstOfCpu_, std::nullopt);
    if (!chunk) {
        const std::lock_guard lock(mutex_);
        if (cpuIsBusy_)
            scheduler_.finish(kCpu, memory::now());
        chunk = scheduler_.take(kCpu, memory::now());
    }
    cpuIsBusy_ = chunk.has_value();
    if (chunk) {
        prepareCpuFrom(chunk->first);
    } else {
        joinDevices();
        chunk = scheduler_.takeLeftover();
    }
    if (!chunk) {
        conclude(loop);
        return {};
    }
    const std::lock_guard lock(mutex_);
    ++summary_.chunks;
    return {chunk->trips, loop.trips - chunk->end()};
}

void Split::conclude(const aira_loop& loop) {
    mergeStates(binding_, loop, team_, states_);
    std::vector<std::uint64_t> trips;
    std::vector<double> seconds;
    for (std::size_t worker = 0; worker <= threads_.size(); ++worker) {
        trips.push_back(scheduler_.worker(worker).tripsRun);
        seconds.push_back(scheduler_.worker(worker).secondsRun);
    }
    const auto whole = [&](std::uint64_t part, double own) {
        return part > 0 ? own * static_cast<double>(summary_.trips) / static_cast<double>(part) : 0;
    };
    summary_.cpuSeconds = whole(trips[kCpu], seconds[kCpu]);
    summary_.streamed = terms_.streams;
    if (terms_.streams && startedReady_ && couriers_.size() == crew_.conveyors())
        summary_.deviceSeconds = whole(summary_.deviceTrips, devicesEnded_ - start_);
    // The few trips that a latecomer gets do not fill a GPU, and so say nothing of the whole.
    else if (!terms_.streams && couriers_.empty() && (startedReady_ || 2 * summary_.deviceTrips >= summary_.trips))
        summary_.deviceSeconds = whole(summary_.deviceTrips, summary_.kernelSeconds);
    if (terms_.streams) {
        trips = {trips[kCpu], summary_.deviceTrips};
        seconds = {seconds[kCpu], devicesEnded_ - start_};
    }
    if (crew_.balance() != nullptr && terms_.withCpu)
        crew_.balance()->learn(trips, seconds);
}

} // namespace aira
