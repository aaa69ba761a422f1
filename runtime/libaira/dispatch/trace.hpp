#pragma once

#include "dispatch/launch_cause.hpp"
#include "power/ledger.hpp"
#include "predictor/features.hpp"

#include <tl/expected.hpp>

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace aira {

struct LaunchEvent {
    std::string_view kernel;
    std::string_view device = "cpu";
    std::string_view reason;
    LaunchCause cause = LaunchCause::Choice; ///< Written only for the CPU.
    std::string_view variant;                ///< Of a component or of device code, or how a tuned kernel was run.
    int threads = 1;
    double start = 0; ///< On the monotonic clock, which processes share.
    double seconds = 0;
    std::optional<double> transferSeconds; ///< On a device: the part of `seconds` that went on moving data and code.
    std::optional<double> kernelSeconds;
    std::optional<std::uint64_t> iterations;       ///< Of a loop.
    std::optional<std::uint64_t> deviceIterations; ///< This and the next are for a launch in chunks.
    std::uint64_t chunks = 0;
    std::optional<Features> features;  ///< Under AIRA_PROFILE.
    std::optional<power::Usage> usage; ///< Under a goal.
};

struct CopyEvent {
    bool toDevice = false;
    const char* cause = ""; ///< Needs no escaping.
    std::uint64_t bytes = 0;
    double start = 0;
    double seconds = 0;
    std::uintptr_t instruction = 0; ///< The load or store that caused it, if one did.
    bool wired = false;
};

struct FusionEvent {
    int launches = 0;
    double start = 0;
};

/// The fields that an event of any other kind has of its own.
class EventFields {
public:
    EventFields& add(std::string_view name, std::string_view text);
    EventFields& add(std::string_view name, double number);
    /// Both figures, each with the word "measured" or "estimated".
    EventFields& addWatts(power::Draw watts, bool cpuMeasured, bool gpuMeasured);

    [[nodiscard]] const std::string& json() const { return json_; }

private:
    std::string json_;
};

/// The file that AIRA_TRACE names.
///
/// Each event is one write to a file in append mode. There is no buffer and no lock, so threads, forked children and
/// signal handlers can all write, and a crash loses nothing.
class Trace {
public:
    /// Empties the file, unless another process is tracing to it: programs that run together share a trace.
    tl::expected<void, std::string> open(const std::string& path);

    [[nodiscard]] bool enabled() const { return descriptor_.load(std::memory_order_relaxed) >= 0; }

    void write(const LaunchEvent& event);
    void write(std::string_view kind, const EventFields& fields, double start, double seconds);
    /// These allocate nothing, so that a fault handler can call them.
    void write(const CopyEvent& event);
    void write(const FusionEvent& event);

private:
    void append(std::string_view line);

    std::atomic<int> descriptor_{-1};
};

} // namespace aira
