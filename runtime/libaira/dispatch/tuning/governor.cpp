#include "dispatch/tuning/governor.hpp"

#include "client/rest.hpp"
#include "dispatch/process.hpp"
#include "dispatch/warning.hpp"
#include "power/estimate.hpp"

#include <pthread.h>

#include <algorithm>

namespace aira::tuning {
namespace {

constexpr double kWindowSeconds = 0.25; // A GPU's counter moves about ten times a second.
constexpr double kLongestWindow = 60;   // In a longer one, RAPL's counters could wrap twice.

constinit std::atomic<Governor*> instance{nullptr};

} // namespace

Governor* Governor::ifActive() {
    if (Governor* governor = instance.load(std::memory_order_acquire))
        return governor;
    const Settings& settings = Process::get().settings();
    return settings.goal.isPlain() && settings.goalFile.empty() ? nullptr : &get();
}

Governor& Governor::get() {
    static Governor* const governor = [] {
        instance = new Governor;
        pthread_atfork([] { instance.load()->mutex_.lock(); }, [] { instance.load()->mutex_.unlock(); },
                       [] {
                           Governor& child = *instance;
                           child.forked_ = true; // The driver's library does not survive.
                           child.gpuMeter_.reset();
                           child.mutex_.unlock();
                       });
        return instance.load();
    }();
    return *governor;
}

Governor::Governor()
    : rapl_(Process::get().settings().powercapFolder),
      idleGpuWatts_(Process::get().mayHaveDevice() ? power::kIdleWattsOfGpu : 0), serial_{estimate(1)},
      resting_{{power::estimateCpuWatts(Process::get().cores(), 0), idleGpuWatts_}}, accountedUntil_(memory::now()) {
    adopt(Process::get().settings().goal);
    readGoalFile();
}

// ---- The goal ------------------------------------------------------------------------------------------------------

void Governor::setGoal(power::Goal goal) {
    const std::lock_guard lock(mutex_);
    pass(serial_, 0);
    readSensors();
    adopt(std::move(goal));
}

void Governor::adopt(power::Goal goal) {
    goal_ = std::move(goal);
    plain_ = goal_.isPlain();
    pacer_ = {};
    warned_ = false;
    ++epoch_;
}

/// A file that is empty is probably being rewritten.
void Governor::readGoalFile() {
    constexpr std::size_t kLargestFile = 1 << 20;
    const std::string& path = Process::get().settings().goalFile;
    if (path.empty())
        return;
    const auto text = readWholeFile(path, kLargestFile);
    const std::string seen = text ? *text : text.error();
    if (seen.empty() || seen == std::exchange(goalFileText_, seen))
        return;
    if (auto goal = text.and_then(power::parseGoal))
        adopt(std::move(*goal));
    else
        warn("AIRA_GOAL: " + path + ": " + goal.error() + "; the goal stays '" + goal_.text + "'");
}

/// Serial code draws no less than a rest does, and may have been measured sooner.
power::Judge Governor::judge() const {
    return {goal_, {std::min(resting_.watts.cpu, serial_.watts.cpu), std::min(resting_.watts.gpu, serial_.watts.gpu)}};
}

double Governor::advantage(Usages& usages, Run a, Run b) {
    const std::lock_guard lock(mutex_);
    return judge().advantage({a.seconds, usageOf(usages, a.threads).watts},
                             {b.seconds, usageOf(usages, b.threads).watts});
}

std::optional<std::string> Governor::miss(Usages& usages, Run run) {
    const std::lock_guard lock(mutex_);
    const power::Usage& usage = usageOf(usages, run.threads);
    const std::optional<std::string> figure = judge().miss({run.seconds, usage.watts});
    if (!figure)
        return std::nullopt;
    return *figure + (usage.isMeasured() || figure->ends_with(" s a call") ? " (measured)" : " (estimated)");
}

void Governor::warnOfMiss(const char* kernel, const std::string& figure) {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(warned_, true))
        warn("the goal '" + goal_.text + "' cannot be met: the nearest that " + kernel + " has come is " + figure);
}

// ---- Energy --------------------------------------------------------------------------------------------------------

/// While a device runs, one thread waits for it.
power::Draw Governor::estimate(int threads) const {
    return {power::estimateCpuWatts(Process::get().cores(), std::max(threads, 1)),
            threads == kOnDevice ? power::kBusyWattsOfGpu : idleGpuWatts_};
}

/// What sensors have said of the kernel's other teams improves the estimate.
power::Usage& Governor::usageOf(Usages& usages, int threads) const {
    power::Usage& usage = usages[threads];
    if (usage.observed.cpu == 0) {
        const auto seen =
            std::ranges::max_element(usages, {}, [](const auto& each) { return each.second.observed.cpu; });
        const double scale = seen->second.observed.cpu > 0 ? seen->second.watts.cpu / estimate(seen->first).cpu : 1;
        usage.watts.cpu = scale * estimate(threads).cpu;
    }
    if (usage.observed.gpu == 0 || idleGpuWatts_ == 0)
        usage.watts.gpu = threads == kOnDevice ? power::kBusyWattsOfGpu : serial_.watts.gpu;
    return usage;
}

Usages Governor::copyOf(const Usages& usages) {
    // A signal handler can call exit while its own thread holds the lock.
    const std::unique_lock lock(mutex_, std::try_to_lock);
    return lock ? usages : Usages();
}

power::Usage Governor::charge(Usages& usages, Run run) {
    const std::lock_guard lock(mutex_);
    power::Usage& usage = usageOf(usages, run.threads);
    pass(usage, run.seconds);
    return usage;
}

/// Brings the accounts up to now, of which `usage` had the last `seconds`. Launches that overlap count once.
void Governor::pass(power::Usage& usage, double seconds) {
    const double now = memory::now();
    const double elapsed = now - std::exchange(accountedUntil_, now);
    seconds = std::min(seconds, elapsed);
    for (const auto& [spender, time] : {std::pair(&serial_, elapsed - seconds), std::pair(&usage, seconds)}) {
        ledger_.charge(*spender, time);
        pacer_.enter(goal_, time, {spender->watts.cpu * time, spender->watts.gpu * time});
    }
    if (ledger_.seconds() >= kWindowSeconds) {
        readSensors();
        readGoalFile();
    }
}

void Governor::readSensors() {
    const double seconds = ledger_.seconds();
    if (seconds < kWindowSeconds / 2)
        return;
    power::Reading reading{rapl_.takeJoules(), gpuMeter_ ? gpuMeter_->takeJoules(seconds) : std::nullopt};
    if (seconds > kLongestWindow)
        reading.cpu.reset();
    const power::Draw expected = ledger_.expectedJoules();
    const power::Draw joules = ledger_.close(reading);
    pacer_.enter(goal_, 0, {joules.cpu - expected.cpu, joules.gpu - expected.gpu});
    ++epoch_;

    if (Trace& trace = Process::get().trace(); trace.enabled()) {
        EventFields fields;
        fields.add("goal", goal_.text)
            .addWatts({joules.cpu / seconds, joules.gpu / seconds}, reading.cpu.has_value(), reading.gpu.has_value());
        trace.write("power", fields, accountedUntil_ - seconds, seconds);
    }
    if (!gpuMeter_ && !forked_ && memory::deviceState() == memory::DeviceState::Ready)
        gpuMeter_.emplace(Process::get().deviceKind() == DeviceKind::Cuda ? memory::deviceInfo().uuid : "");
}

/// A long rest is taken in steps, since the readings meanwhile may show that it is of no use, or the goal may change.
void Governor::restAfter(double seconds) {
    std::unique_lock lock(mutex_);
    double left = pacer_.rest(judge(), seconds);
    while (left > 0 && pacer_.isInDebt(judge())) {
        const double step = std::min(left, kWindowSeconds);
        left -= step;
        lock.unlock();
        const double start = memory::now();
        client::sleepFor(step);
        lock.lock();
        pass(resting_, memory::now() - start);
    }
}

} // namespace aira::tuning
