#pragma once

#include "dispatch/tuning/record.hpp"
#include "power/nvml.hpp"
#include "power/pacer.hpp"
#include "power/rapl.hpp"

#include <atomic>
#include <mutex>

namespace aira::tuning {

/// Pursues the process's goal: it reads the sensors, learns what each kernel draws, judges between ways to run one, and
/// makes the program rest. A process that never has a goal has none, and reads no sensor.
///
/// Its lock guards every kernel's Usages, and is never held during a rest.
class Governor {
public:
    static Governor* ifActive();
    static Governor& get();

    void setGoal(power::Goal goal);
    [[nodiscard]] bool isPlain() const { return plain_.load(std::memory_order_relaxed); }
    /// Changes whenever advantage() may have.
    [[nodiscard]] unsigned epoch() const { return epoch_.load(std::memory_order_relaxed); }

    struct Run {
        int threads = kOnDevice;
        double seconds = 0;
    };

    /// How many times better the first is.
    double advantage(Usages& usages, Run a, Run b);

    /// After each launch. Returns what it is taken to have drawn.
    power::Usage charge(Usages& usages, Run run);
    /// What the launch came to, if it misses a limit of the goal.
    std::optional<std::string> miss(Usages& usages, Run run);
    /// Once for each goal.
    void warnOfMiss(const char* kernel, const std::string& figure);
    /// For as long as the limits on power need after such a launch.
    void restAfter(double seconds);

    Usages copyOf(const Usages& usages);

private:
    Governor();

    [[nodiscard]] power::Judge judge() const;
    [[nodiscard]] power::Draw estimate(int threads) const;
    power::Usage& usageOf(Usages& usages, int threads) const;
    void adopt(power::Goal goal);
    void pass(power::Usage& usage, double seconds);
    void readSensors();
    void readGoalFile();

    std::mutex mutex_;
    power::Goal goal_;
    std::string goalFileText_;
    std::atomic<bool> plain_{true};
    std::atomic<unsigned> epoch_{1};
    bool warned_ = false;

    power::Rapl rapl_;
    std::optional<power::GpuMeter> gpuMeter_; ///< From when the GPU is open, and so known.
    bool forked_ = false;
    const double idleGpuWatts_;
    power::Usage serial_;
    power::Usage resting_;
    power::Ledger ledger_;
    power::Pacer pacer_;
    double accountedUntil_;
};

} // namespace aira::tuning
