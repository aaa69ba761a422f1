#pragma once

#include "client/client.hpp"
#include "dispatch/placement/start_times.hpp"
#include "dispatch/settings.hpp"
#include "dispatch/trace.hpp"
#include "memory/memory.hpp"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

namespace aira {

/// Transfers that happened between launches.
struct PullBack {
    memory::ObjectId object = 0; ///< The last that was touched.
    double seconds = 0;
};

/// What libaira has one of: the settings, the trace and the way to the device.
///
/// It is made at the first call into libaira, so a process that merely loads the library pays nothing, and it is never
/// destroyed, because `atexit` handlers and other threads launch kernels to the very end.
class Process {
public:
    static Process& get();

    [[nodiscard]] const Settings& settings() const { return settings_; }
    Trace& trace() { return trace_; }
    /// Null if it is off.
    const placement::History* history();
    /// Only the first trouble with it gets a warning, and a failure to write only if the user chose the folder: batch
    /// jobs and containers often have no home to write to.
    void noteHistoryTrouble(const std::string& problem, bool writing);
    /// In the affinity mask that the process started with.
    [[nodiscard]] int cores() const { return cores_; }
    /// Whether a team of so many waits by spinning. On a shared core that would only delay the thread that is awaited.
    [[nodiscard]] bool teamSpins(int threads) const;

    /// "gpu" or "emu".
    [[nodiscard]] const char* deviceName() const { return settings_.device == DeviceChoice::Emu ? "emu" : "gpu"; }
    [[nodiscard]] DeviceKind deviceKind() const;
    [[nodiscard]] client::Device clientDevice() const {
        return deviceKind() == DeviceKind::Emu ? client::Device::Emu : client::Device::Gpu;
    }
    /// What the device can hold, as far as is known yet.
    [[nodiscard]] std::uint64_t deviceCapacity() const {
        return std::min(settings_.deviceMemory, memory::deviceCapacity());
    }
    /// The reason to give for a launch that AIRA_DEVICE placed.
    [[nodiscard]] const char* forcedReason() const;

    /// False where that can be told without loading the driver.
    [[nodiscard]] bool mayHaveDevice() const;
    /// Why mayHaveDevice() or openDevice() is false. Never freed.
    const char* deviceProblem();

    /// To load the driver and make a context.
    double openSeconds();
    /// What opening the device costs in all. Unless that is left to an heir, it must be undone at exit.
    double startSeconds() { return openSeconds() + (settings_.quickExit ? 0 : 0.13); }
    /// At exit, adds to the history how long the GPU took to open.
    static void saveOpenSeconds();

    /// Waits for the device. A forced one that is absent gets one warning.
    bool openDevice();
    void openDeviceInBackground();

    /// Grows with every transfer, so that a launch can tell whether one disturbed its timing.
    [[nodiscard]] std::uint64_t copyCount() const { return copyCount_.load(std::memory_order_relaxed); }
    /// Since the last call.
    std::optional<PullBack> takePullBack();
    [[nodiscard]] bool hasPullBack() const { return pullBackSeconds_.load(std::memory_order_relaxed) != 0; }

private:
    Process();

    static void onFusion(int launches);
    static void onCopy(const memory::Copy& copy);
    /// False if the device must not be opened.
    bool configureDevice();
    placement::StartTimes loadStartTimes();
    void warnIfForced(std::string_view problem) const;

    Settings settings_;
    Trace trace_;
    int cores_ = 1;
    std::atomic<const placement::History*> history_{nullptr};
    std::atomic<bool> warnedOfHistory_{false};
    std::atomic<const char*> noGpu_{nullptr}; ///< Why the driver is not to be loaded.
    std::atomic<double> openSeconds_{0};      ///< 0 until it is asked for.
    std::once_flag configured_;
    std::atomic<bool> announced_{false};
    std::atomic<const std::string*> problem_{nullptr};
    std::atomic<std::uint64_t> copyCount_{0};
    std::atomic<double> pullBackSeconds_{0};
    std::atomic<memory::ObjectId> pulledObject_{0};
};

} // namespace aira
