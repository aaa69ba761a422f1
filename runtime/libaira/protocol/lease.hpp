/// A lease: one page that a client shares with the daemon, so that a launch needs no round trip.
///
/// The daemon writes the grant into the first half and the client reads it before each launch. The client counts its
/// launches in the second half and the daemon samples them. Neither ever waits for the other's lock, because the
/// other may be stopped or dead at any instruction: a reader that finds a write in progress keeps what it had.
///
/// An idle daemon must use no CPU, so it stops sampling a client that has stopped launching, and sets `asleep`. The
/// daemon sets that flag and then reads the launch counts; the client counts a launch and then reads the flag. One of
/// them is bound to see the other, and if it is the client, it sends Wake.
///
/// A lease holds while `heartbeat` moves. A client that sees it stand still behaves as if there were no daemon.
///
/// Each client has its own page, sealed against resizing, and the daemon never believes its own half when it reads
/// it back. Scribbling on the page therefore harms only the scribbler.
///
/// The layout is frozen. New fields go at the end of a half, and zero must mean what their absence meant.
#pragma once

#include "protocol/descriptor.hpp"
#include "protocol/types.hpp"

#include <tl/expected.hpp>

#include <atomic>
#include <bit>
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>

namespace aira::protocol {

inline constexpr std::uint32_t kLeaseVersion = 1;

/// A bit for each CPU, laid out as cpu_set_t is.
using CpuMask = std::array<std::uint64_t, 16>;

struct LeaseGrant {
    std::uint32_t threads = 0;
    std::uint32_t longLaunchThreads = 0;
    std::uint8_t gpuAllowed = 1;
    std::uint8_t contended = 0;
    std::uint8_t passive = 0; ///< Waiting threads must sleep rather than spin.
    std::uint8_t spreads = 0; ///< Its threads outrank all others, and should each find a CPU of their own.
    std::array<std::uint8_t, 4> unused{};
    double cpuSlowdown = 1;
    double gpuSlowdown = 1;
    GpuUuid gpu{};
    std::array<char, 32> policy{};
    CpuMask cpus{};  ///< Where the team's workers should run. All zero: anywhere.
    double rest = 0; ///< Seconds to pause for each second of a launch, to keep the machine's power down.
    double gpuStartSlowdown = 0;
};

/// Counts and totals only grow, and may wrap.
struct Activity {
    std::uint64_t cpuLaunches = 0;
    std::uint64_t gpuLaunches = 0;
    std::uint32_t cpuInFlight = 0;
    std::uint32_t gpuInFlight = 0; ///< Those that wait for a turn too.
    std::uint32_t teamWanted = 0;  ///< Of the latest launch on the CPU.
    std::uint32_t teamUsed = 0;
    std::uint64_t device = 0; ///< The Device of the latest launch.
    /// What the launches that could offload would take on each device, wherever they ran.
    std::uint64_t offloadableCpuNanoseconds = 0;
    std::uint64_t offloadableGpuNanoseconds = 0;
    std::uint64_t gpuBusyNanoseconds = 0; ///< Estimated, since launches return before they finish.
    std::uint64_t deviceBytes = 0;
    std::uint64_t residentBytes = 0;
    GpuUuid openedGpu{};
    std::uint32_t startingGpu = 0;
    std::uint32_t threadsAreBound = 0;
};

/// A value that another process may be writing. Each word is read whole; the value as a whole may be torn.
template <typename Value>
class SharedWords {
public:
    void store(const Value& value) {
        const auto words = std::bit_cast<Words>(value);
        for (std::size_t i = 0; i < words.size(); ++i)
            words_[i].store(words[i], std::memory_order_relaxed);
    }

    [[nodiscard]] Value load() const {
        Words words;
        for (std::size_t i = 0; i < words.size(); ++i)
            words[i] = words_[i].load(std::memory_order_relaxed);
        return std::bit_cast<Value>(words);
    }

private:
    static constexpr std::size_t kCount = sizeof(Value) / sizeof(std::uint64_t);
    using Words = std::array<std::uint64_t, kCount>;
    std::array<std::atomic<std::uint64_t>, kCount> words_;
};

struct LeasePage {
    std::atomic<std::uint32_t> version;
    std::atomic<std::uint32_t> sequence; ///< Odd while the grant is being written.
    std::atomic<std::uint32_t> heartbeat;
    std::atomic<std::uint32_t> asleep;
    std::atomic<std::uint32_t> gpuClosed; ///< It is another's turn. A futex.
    SharedWords<LeaseGrant> grant;

    alignas(2048) SharedWords<Activity> activity;

    /// `previous` is the daemon's private copy of the sequence. Returns the new one.
    std::uint32_t publish(const LeaseGrant& value, std::uint32_t previous);

    /// The grant, if it is whole and newer than `seen`, which is then brought up to date.
    std::optional<LeaseGrant> readIfNewer(std::uint32_t& seen) const;

    void setGpuClosed(bool closed);

    /// Returns early when the GPU opens, and on a signal.
    void waitWhileGpuClosed(std::chrono::nanoseconds longest);
};

static_assert(sizeof(LeasePage) == 4096 && offsetof(LeasePage, grant) == 24 && offsetof(LeasePage, activity) == 2048);

struct NewLease {
    std::shared_ptr<LeasePage> page;
    Descriptor file; ///< For the client.
};

tl::expected<NewLease, std::string> createLease();

/// Null unless `file` is a lease of our version that cannot shrink under us.
std::shared_ptr<LeasePage> mapLease(const Descriptor& file);

} // namespace aira::protocol
