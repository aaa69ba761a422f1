#include "dispatch/advisor.hpp"

#include "client/rest.hpp"
#include "dispatch/estimator.hpp"
#include "dispatch/process.hpp"
#include "dispatch/tuning/governor.hpp"
#include "dispatch/tuning/kernel_tuning.hpp"

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <utility>

namespace aira {
namespace {

using Gpu = placement::Conditions::Gpu;

constexpr double kOverdueSeconds = 0.05; // Still to wait, once it has taken longer.
constexpr double kWorthSaving = 5e-3;    // Kernels that ran for less in all are left out of the history.
constexpr double kWorthMeeting = 1e7;    // Instructions: a millisecond, against a barrier's microseconds.
constexpr double kCoastSeconds = 300e-6; // Of one kernel's launches between two pieces of advice.
constexpr auto kRelaxed = std::memory_order_relaxed;
constexpr std::uint64_t kNever = UINT64_MAX;

constinit std::atomic<Advisor*> theAdvisor{nullptr};

int widthOf(const aira_loop& loop) {
    return static_cast<int>(std::bit_width(loop.iterations));
}

/// True if this launch has been counted ahead.
bool takeUntimedLaunch(SiteHints& hints) {
    const int left = hints.untimedLaunches.load(kRelaxed);
    hints.untimedLaunches.store(std::max(left - 1, 0), kRelaxed);
    return left > 0;
}

double unreachedBytes(const memory::FootprintSummary& summary) {
    constexpr std::size_t kFewObjects = 64; // More are rows, and a launch that reaches so many takes them whole.
    double bytes = -static_cast<double>(summary.bytes);
    for (const auto name : std::span(summary.objects).first(std::min(summary.objects.size(), kFewObjects))) {
        if (const auto object = memory::objectAt(name))
            bytes += static_cast<double>(object->size);
    }
    return std::max(bytes, 0.0);
}

} // namespace

Advisor& Advisor::get() {
    Advisor* advisor = theAdvisor.load(std::memory_order_acquire);
    if (advisor == nullptr) {
        std::unique_ptr<Advisor> fresh(new Advisor);
        if (theAdvisor.compare_exchange_strong(advisor, fresh.get()))
            advisor = fresh.release();
    }
    return *advisor;
}

Advisor::Advisor() {
    // A child starts afresh: another thread may have held the lock, and the parent's data on the GPU is not its own.
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { theAdvisor = nullptr; });
}

Advisor::Known& Advisor::known(const Binding& binding) {
    if (binding.number >= known_.size())
        known_.resize(binding.number + 1);
    Known& entry = known_[binding.number];
    if (!entry.id) {
        entry.codeHash = binding.kernel->code_hash;
        const placement::History* history = Process::get().history();
        auto timings = history != nullptr ? history->load(entry.codeHash) : placement::KernelTimings();
        if (!timings)
            Process::get().noteHistoryTrouble(timings.error(), false);
        entry.id = placer_.addKernel(std::move(timings).value_or(placement::KernelTimings()));
    }
    return entry;
}

placement::Conditions Advisor::conditions(const client::Terms& terms) const {
    placement::Conditions result{.cpuSlowdown = terms.cpuSlowdown, .gpuSlowdown = terms.gpuSlowdown};
    if (!terms.gpuAllowed || !Process::get().mayHaveDevice())
        return result;
    const memory::DeviceState state = memory::deviceState();
    if (state == memory::DeviceState::Ready) {
        result.gpu = Gpu::Ready;
    } else if (state == memory::DeviceState::Opening) {
        result.gpu = Gpu::Opening;
        result.startSeconds = std::max(
            openingSince_ + Process::get().openSeconds() * terms.gpuStartSlowdown - memory::now(), kOverdueSeconds);
    } else {
        result.gpu = Gpu::Closed;
        result.startSeconds = Process::get().startSeconds() * terms.gpuStartSlowdown;
    }
    return result;
}

/// The placer compares times, so the side that the goal likes less than its time suggests is made to look slower.
void Advisor::weighByGoal(Binding& binding, placement::Size size, placement::Conditions& conditions) {
    constexpr double kHeaviest = 1000;
    tuning::Governor* governor = tuning::Governor::ifActive();
    if (governor == nullptr || binding.tuning == nullptr)
        return;
    conditions.splits = conditions.splits && governor->isPlain();
    const Prediction expected = placer_.expect(*known(binding).id, size);
    if (expected.gpuSeconds <= 0)
        return;
    const double cpu = expected.cpuSeconds * conditions.cpuSlowdown;
    const double gpu = expected.gpuSeconds * conditions.gpuSlowdown;
    tuning::KernelTuning& tuning = *binding.tuning;
    const double advantage =
        governor->advantage(tuning.usages(), {tuning::kOnDevice, gpu}, {tuning.threadsOf(size.threads), cpu});
    const double weight = std::clamp(advantage * gpu / cpu, 1 / kHeaviest, kHeaviest);
    (weight >= 1 ? conditions.cpuSlowdown : conditions.gpuSlowdown) *= std::max(weight, 1 / weight);
}

bool Advisor::isCoasting(const SiteHints& hints, const aira_loop& loop) const {
    return hints.coastingWidth.load(kRelaxed) == widthOf(loop) &&
           hints.cpuSinceMove.load(kRelaxed) == moves_.load(kRelaxed);
}

bool Advisor::mayCoast(const Binding& binding, const aira_loop& loop) const {
    return isCoasting(binding.hints, loop) && binding.hints.coastedSeconds.load(kRelaxed) < kCoastSeconds;
}

void Advisor::coasted(Binding& binding, double seconds, bool sampled) {
    constexpr int kSampledOneIn = 16;
    // Threads that launch one kernel together may lose each other's counts, which only delays a move a little.
    SiteHints& hints = binding.hints;
    if (takeUntimedLaunch(hints))
        return;
    const int launches = sampled && seconds < kCoastSeconds / kSampledOneIn ? kSampledOneIn : 1;
    hints.coastedLaunches.store(hints.coastedLaunches.load(kRelaxed) + launches, kRelaxed);
    hints.coastedSeconds.store(hints.coastedSeconds.load(kRelaxed) + seconds * launches, kRelaxed);
    hints.untimedLaunches.store(launches - 1, kRelaxed);
}

bool Advisor::mayPass(Binding& binding, const aira_loop& loop, bool leads) {
    const Advisor* advisor = theAdvisor.load(std::memory_order_acquire);
    if (advisor == nullptr || loop.iterations == 0 || !advisor->isCoasting(binding.hints, loop))
        return false;
    return !leads || takeUntimedLaunch(binding.hints);
}

bool Advisor::coastOnGpu(Binding& binding, const aira_loop& loop) const {
    SiteHints& hints = binding.hints;
    const int coasted = hints.gpuCoasted.load(kRelaxed);
    if (coasted >= hints.gpuCoasts.load(kRelaxed) || loop.iterations != hints.gpuIterations.load(kRelaxed) ||
        hints.gpuSinceMove.load(kRelaxed) != moves_.load(kRelaxed) || Process::get().hasPullBack() ||
        client::wasContended())
        return false;
    hints.gpuCoasted.store(coasted + 1, kRelaxed);
    return true;
}

std::optional<Advisor::Advice> Advisor::advise(Binding& binding, const aira_loop& loop, placement::Size size,
                                               const client::Terms& terms, Freedoms freedoms, bool surveyed) {
    Process& process = Process::get();
    std::unique_lock lock(mutex_);
    const Known& kernel = known(binding);
    if (binding.hints.coastedLaunches.load(kRelaxed) > 0)
        placer_.coasted(*kernel.id, binding.hints.coastedLaunches.exchange(0),
                        binding.hints.coastedSeconds.exchange(0));
    if (binding.hints.gpuCoasts.load(kRelaxed) > 0) {
        binding.hints.gpuCoasts = 0;
        placer_.coastedOnGpu(*kernel.id, binding.hints.gpuCoasted.exchange(0));
    }
    if (!surveyed && process.mayHaveDevice() && placer_.wantsSurvey(*kernel.id, size))
        return std::nullopt;
    if (const auto pullBack = process.takePullBack())
        placer_.pulledBack(pullBack->object, pullBack->seconds);

    placement::Conditions now = conditions(terms);
    now.divisible = freedoms.divisible && !terms.contended;
    now.splits = freedoms.splits && !terms.contended && !client::mustRest();
    now.nest = threadsCourse.nest();
    if (now.gpu != Gpu::Unavailable && binding.hints.cpuSinceMove.load(kRelaxed) != kNever) {
        const double time = memory::now();
        now.outlook = threadsCourse.outlook(time);
        now.tripsLeft = threadsCourse.tripsLeft();
        now.secondsInLoops = threadsCourse.secondsInLoops(time);
        now.interludes = threadsCourse.interludes(time);
    }
    if (now.gpu != Gpu::Unavailable)
        weighByGoal(binding, size, now);
    Advice advice{placer_.decide(*kernel.id, size, now), kernel.model, now.cpuSlowdown, now.gpuSlowdown};
    const bool onGpu = advice.decision.onGpu() || advice.decision.split;
    if (now.gpu == Gpu::Closed && (advice.decision.startGpu || onGpu))
        openingSince_ = memory::now();

    // Teams read these at every loop, so they are written only when they change.
    const auto update = [](auto& hint, auto value) {
        const bool changed = hint.load(kRelaxed) != value;
        if (changed)
            hint.store(value, kRelaxed);
        return changed;
    };
    // The trace gives figures for every launch.
    const bool coast =
        advice.decision.steady && advice.decision.cpuSeconds < kCoastSeconds && !process.trace().enabled();
    update(binding.hints.coastingWidth, coast ? widthOf(loop) : 0);
    update(moves_, placer_.moves());
    update(binding.hints.dataAway, advice.decision.dataAway);
    update(binding.hints.largestWork, std::max(binding.hints.largestWork.load(), size.work));
    const bool moved = update(binding.hints.cpuSinceMove, onGpu ? kNever : placer_.moves());
    advice.fetchData = !onGpu && (moved || advice.decision.dataAway);
    lock.unlock();

    if (advice.decision.startGpu)
        process.openDeviceInBackground();
    return advice;
}

bool Advisor::affordsSurvey(const Binding& binding, placement::Size size, double seconds) {
    const std::lock_guard lock(mutex_);
    return placer_.affordsSurvey(*known(binding).id, size, seconds, threadsCourse.tripsLeft());
}

void Advisor::survey(const Binding& binding, placement::Size size, const Offload& offload, double start,
                     double following) {
    const double preparing = memory::now() - start;
    const memory::FootprintSummary& summary = memory::summary(offload.footprint());
    const Estimate estimated = estimate(offload.features());
    const auto moveBytes = static_cast<double>(summary.bytesRead + summary.bytesWritten);
    const bool fits = summary.bytes <= Process::get().deviceCapacity();
    const std::uint64_t wirable = fits ? 0
                                       : std::min({summary.bytes, memory::wirableBytes(),
                                                   Process::get().settings().wiredMemory.value_or(SIZE_MAX)});
    const std::uint64_t everyLaunch =
        fits ? memory::traffic(offload.footprint()).everyLaunch : summary.bytesRead + summary.bytesWritten;
    const placement::Survey survey{.predicted = estimated.prediction,
                                   .objects = summary.objects,
                                   .moveBytes = fits ? moveBytes : 0,
                                   .everyLaunchBytes = static_cast<double>(everyLaunch),
                                   .secondsTaken = memory::now() - start,
                                   .unreachedBytes = unreachedBytes(summary),
                                   .wirableShare =
                                       static_cast<double>(wirable) / std::max(static_cast<double>(summary.bytes), 1.0),
                                   .preparingSeconds = preparing,
                                   .returnsAtOnce = everyLaunch == 0 && binding.kernel->result_bytes == 0,
                                   .reused = memory::isReused(offload.footprint()),
                                   .followingSeconds = following};

    const std::lock_guard lock(mutex_);
    Known& kernel = known(binding);
    kernel.model = estimated.source;
    placer_.surveyed(*kernel.id, size, survey);
}

void Advisor::soughtData(const Binding& binding, double seconds) {
    const std::lock_guard lock(mutex_);
    placer_.charge(*known(binding).id, seconds);
}

void Advisor::ranOnCpu(const Binding& binding, placement::Size size, double seconds, bool representative) {
    const std::lock_guard lock(mutex_);
    placer_.ranOnCpu(*known(binding).id, size, seconds, representative);
}

void Advisor::measuredPart(const Binding& binding, placement::Size size, double seconds, double fraction) {
    const std::lock_guard lock(mutex_);
    placer_.measuredPart(*known(binding).id, size, seconds, fraction);
}

void Advisor::ranSplit(const Binding& binding, placement::Size size, const placement::SplitTimes& times) {
    const std::lock_guard lock(mutex_);
    placer_.ranSplit(*known(binding).id, size, times);
}

void Advisor::ranOnGpu(Binding& binding, const aira_loop& loop, placement::Size size, std::optional<double> seconds,
                       placement::Transfers transfers) {
    const std::lock_guard lock(mutex_);
    const placement::Placer::KernelId id = *known(binding).id;
    const int coasts = placer_.ranOnGpu(id, size, seconds, transfers);
    // A trace gives figures for every launch, and a goal weighs each.
    if (coasts == 0 || Process::get().trace().enabled() || tuning::Governor::ifActive() != nullptr)
        return;
    const Prediction expected = placer_.expect(id, size);
    SiteHints& hints = binding.hints;
    hints.gpuExpected.store({static_cast<float>(expected.cpuSeconds), static_cast<float>(expected.gpuSeconds)},
                            kRelaxed);
    hints.gpuIterations.store(loop.iterations, kRelaxed);
    hints.gpuSinceMove.store(placer_.moves(), kRelaxed);
    hints.gpuCoasts.store(coasts, kRelaxed);
}

std::optional<bool> Advisor::worthMeeting(const Binding& binding, const aira_loop& loop) const {
    if (loop.done > 0 || binding.hints.dataAway.load(kRelaxed) ||
        binding.hints.cpuSinceMove.load(kRelaxed) != moves_.load(kRelaxed))
        return true;
    return mayCoast(binding, loop) ? std::optional(false) : std::nullopt;
}

bool Advisor::isOutsize(const Binding& binding, const aira_loop& loop, int team) {
    const double largest = binding.hints.largestWork.load(kRelaxed);
    return workOf(binding, loop, team) > std::max(2 * largest, kWorthMeeting);
}

void Advisor::saveHistory() {
    Advisor* advisor = theAdvisor;
    const placement::History* history = advisor != nullptr ? Process::get().history() : nullptr;
    if (history == nullptr || Process::get().settings().verify)
        return;
    // A signal handler can call exit while its own thread holds the lock.
    const std::unique_lock lock(advisor->mutex_, std::chrono::milliseconds(20));
    if (!lock)
        return;
    for (const Known& kernel : advisor->known_) {
        if (!kernel.id || advisor->placer_.secondsRun(*kernel.id) < kWorthSaving)
            continue;
        if (const auto saved = history->save(kernel.codeHash, advisor->placer_.timings(*kernel.id)); !saved) {
            Process::get().noteHistoryTrouble(saved.error(), true);
            return;
        }
    }
}

} // namespace aira
