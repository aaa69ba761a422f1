/// One launch that is run in chunks: on several processors at once, or on a device that is too small for its data.
///
/// Each device has a thread that takes chunks from the scheduler. The CPU's chunks are the original loop, so they can
/// be run only by returning to the stub, which comes back for another until it is told that all is done. The stub can
/// only work downwards through the trips. That is why the CPU takes the end of the loop, and why chunks that a device
/// has failed at wait until all devices have stopped.
///
/// No two chunks write the same byte, or the loop would have a race, but they can share a page. The main device gets
/// such pages by comparison (memory/twins.hpp), which stores back only the bytes that it changed. So strided and
/// interleaved writes need no analysis to be right; the footprints only keep the comparing rare.
#pragma once

#include "device/helper_thread.hpp"
#include "dispatch/offload.hpp"
#include "dispatch/split/chunk_scheduler.hpp"
#include "dispatch/split/crew.hpp"

#include <mutex>
#include <string>
#include <thread>

namespace aira {

class Split {
public:
    struct Terms {
        bool withCpu = false;  ///< Else the CPU runs only what no device can.
        bool withAll = false;  ///< The other devices take part too.
        bool streams = false;  ///< The data is known not to fit on the main device.
        double cpuSeconds = 0; ///< For the whole loop; 0 if there is no telling.
        double deviceSeconds = 0;
    };

    /// What the stub is to do next; see aira_loop. A part of 0 means that all is done.
    struct Step {
        std::uint64_t part = 0;
        std::uint64_t skipped = 0;
    };

    struct Summary {
        std::uint64_t trips = 0;
        std::uint64_t iterations = 0;
        std::uint64_t deviceTrips = 0;
        std::uint64_t chunks = 0;
        double cpuSeconds = 0; ///< For the whole loop, at the pace of their chunks; 0 for one that ran none.
        double deviceSeconds = 0;
        bool streamed = false; ///< If so, the last counts its transfers.
        double kernelSeconds = 0;
        double transferSeconds = 0;
        std::string problem; ///< The last reason why a device gave a chunk back.
    };

    /// Whether two parts of the loop can run side by side without comparing much of their data.
    static bool partsKeepApart(const Offload& whole, std::uint64_t trips);

    /// The loop must be divisible, and canMergeStates() true. The devices start at once.
    Split(Binding& binding, Offload whole, const aira_loop& loop, int team, const Terms& terms);
    Split(const Split&) = delete;
    Split& operator=(const Split&) = delete;
    ~Split();

    /// For each call from the stub, the first included.
    Step next(const aira_loop& loop);

    /// That its chunks should have. Threads that copy would otherwise hold up the whole team at each chunk's end.
    [[nodiscard]] int threadsOfCpu() const;
    /// Whether it had the CPU and the device from the start, so that its time shows what splitting gains.
    [[nodiscard]] bool isFairTrial() const { return terms_.withCpu && startedReady_; }

    /// Once all is done.
    [[nodiscard]] const Summary& summary() const { return summary_; }

private:
    [[nodiscard]] std::vector<ChunkScheduler::Worker> describeWorkers() const;
    void startDevices(std::span<const std::optional<Chunk>> firsts);
    bool awaitDevice();
    void work(std::size_t worker, std::optional<Chunk> chunk);
    void run(std::size_t worker, Chunk chunk);
    void prepareCpuFrom(std::uint64_t first);
    void joinDevices();
    void conclude(const aira_loop& loop);

    Binding& binding_;
    const Offload whole_;
    const Terms terms_;
    const int team_;
    const int cores_ = static_cast<int>(helperCores());
    Summary summary_;
    const double start_ = memory::now();
    const bool startedReady_ = memory::deviceState() == memory::DeviceState::Ready;
    const Crew crew_;
    const std::span<memory::Courier* const> couriers_;
    const bool anythingWasResident_ = memory::anythingResident();
    std::uint64_t preparedFrom_; ///< The host has the data of the trips from here on.
    std::optional<Chunk> firstOfCpu_;
    bool cpuIsBusy_ = false;
    std::vector<std::thread> threads_;
    std::mutex starting_; ///< None of them ends while this is held, so they can be moved.

    std::mutex mutex_; ///< For the rest, and for what the devices add to the summary.
    ChunkScheduler scheduler_;
    std::vector<std::byte> states_;
    double devicesEnded_ = 0;
};

} // namespace aira
