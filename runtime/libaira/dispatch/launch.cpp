#include "dispatch/launch.hpp"

#include "client/rest.hpp"
#include "dispatch/advisor.hpp"
#include "dispatch/launch_notes.hpp"
#include "dispatch/offload.hpp"
#include "dispatch/placement/explanation.hpp"
#include "dispatch/process.hpp"
#include "dispatch/shares.hpp"
#include "dispatch/split/split_launch.hpp"
#include "dispatch/tuning/kernel_tuning.hpp"
#include "dispatch/verification.hpp"
#include "dispatch/warning.hpp"

#include <cmath>
#include <utility>

namespace aira {
namespace {

/// Launches return at once, so a program could queue seconds of work in one turn, for the next ones to collide with.
/// On a shared machine it waits whenever a few milliseconds have built up.
void keepQueueShort(double seconds) {
    constexpr double kLongestQueue = 2e-3;
    constexpr double kShortestLaunch = 10e-6;
    static constinit std::atomic<double> queued{0};
    if (client::wasContended() && (queued += std::max(seconds, kShortestLaunch)) >= kLongestQueue) {
        queued = 0;
        memory::finishLaunches();
    }
}

} // namespace

Launch::Launch(Binding& binding, const aira_site& site, int threads)
    : binding_(binding), site_(site), size_{1, threads},
      cpuSeconds_(binding.hints.cpuSeconds.load(std::memory_order_relaxed)) {
    if (tuning::Governor::ifActive() != nullptr)
        tuning::KernelTuning::of(binding, site, nullptr);
}

Launch::~Launch() = default;

bool Launch::tapers() const {
    return (binding_.kernel->flags & AIRA_KERNEL_TAPERS) != 0;
}

Launch::Notes& Launch::notes() {
    if (!notes_)
        notes_ = std::make_unique<Notes>();
    return *notes_;
}

const char* Launch::keep(std::string text) {
    return (notes().text = std::move(text)).c_str();
}

// ---- Choosing a place ----------------------------------------------------------------------------------------------

bool Launch::offload(const aira_loop& loop, const Situation& situation) {
    Process& process = Process::get();
    const DeviceChoice choice = process.settings().device;
    teamIsShort_ = situation.teamIsShort;
    split_ = static_cast<SplitLaunch*>(loop.aira_split);
    if (split_ != nullptr)
        return continueSplit(loop);
    if (binding_.reason != nullptr) {
        reason_ = binding_.reason;
    } else if (choice == DeviceChoice::Cpu) {
        reason_ = process.forcedReason();
        cause_ = LaunchCause::Forced;
    } else if (situation.obstacle != nullptr) {
        reason_ = situation.obstacle;
        cause_ = size_.threads == 1 ? LaunchCause::OneThread : LaunchCause::Obstacle;
    } else if (binding_.loaded->removed.load(std::memory_order_relaxed)) {
        reason_ = "its device code has been unloaded";
    } else {
        return choice == DeviceChoice::Auto ? offloadByAdvice(loop, situation) : offloadByForce(loop, situation);
    }
    return false;
}

bool Launch::isDivisible(const aira_loop& loop, const Situation& situation, std::uint64_t leastTrips) const {
    return situation.teamIsHere && loop.trips >= leastTrips && (binding_.kernel->flags & AIRA_KERNEL_DIVISIBLE) != 0;
}

bool Launch::offloadByForce(const aira_loop& loop, const Situation& situation) {
    Process& process = Process::get();
    if (!process.openDevice())
        return doWithoutDevice();
    if (!situation.teamIsHere) {
        reason_ = "its threads do not all reach it before some must go on";
        return false;
    }
    if (loop.iterations == 0) {
        // The empty loop that is left to the caller does to reductions exactly what the plain program does.
        reason_ = keep(std::string(process.forcedReason()) + "; with no iterations, there is nothing to launch");
        notes().device = process.deviceName();
        return false;
    }
    reason_ = process.forcedReason();
    start_ = memory::now();
    Offload offload(binding_, loop, size_.threads, situation.stackFloor);
    if (!offload.problem().empty())
        return refuse(offload.problem(), start_);
    if (process.settings().split && allows(AIRA_KERNEL_SPLITS, loop, situation))
        return beginSplit(offload, loop, {.withCpu = true, .withAll = true});
    return runOnDevice(offload, loop, situation, false);
}

bool Launch::offloadByAdvice(const aira_loop& loop, const Situation& situation) {
    if (loop.iterations == 0) {
        reason_ = "it has no iterations";
        cause_ = LaunchCause::Choice;
        return false;
    }
    if (const double retryAt = binding_.hints.retryAt.load(std::memory_order_relaxed);
        retryAt > 0 && memory::now() < retryAt) {
        reason_ = binding_.hints.refusal;
        return false;
    }

    Process& process = Process::get();
    Advisor& advisor = Advisor::get();
    coasting_ = advisor.mayCoast(binding_, loop);
    if (coasting_)
        return false;
    std::optional<Offload> offload;
    if (situation.teamIsHere && advisor.coastOnGpu(binding_, loop)) {
        const SiteHints::Expected expected = binding_.hints.gpuExpected.load(std::memory_order_relaxed);
        cpuSeconds_ = expected.cpuSeconds;
        gpuSeconds_ = expected.gpuSeconds;
        return goToDevice(offload, loop, situation, false);
    }
    const client::Terms terms = client::terms();
    size_.work = workOf(binding_, loop, size_.threads);
    const std::uint64_t team = size_.threads;
    const Advisor::Freedoms freedoms{isDivisible(loop, situation, 4 * team),
                                     allows(AIRA_KERNEL_SPLITS, loop, situation)};
    std::optional<Advisor::Advice> advice = advisor.advise(binding_, loop, size_, terms, freedoms, false);
    if (!advice) {
        const double following = secondsToFollowRows(binding_, loop, size_.threads);
        if (advisor.affordsSurvey(binding_, size_, following)) {
            const double start = memory::now();
            offload.emplace(binding_, loop, size_.threads, situation.stackFloor);
            if (!offload->problem().empty())
                return refuse(offload->problem(), start);
            advisor.survey(binding_, size_, *offload, start, following);
        }
        advice = advisor.advise(binding_, loop, size_, terms, freedoms, true);
    }

    const placement::Decision& decision = advice->decision;
    advised_ = true;
    cpuSeconds_ = decision.cpuSeconds / advice->cpuSlowdown;
    gpuSeconds_ = decision.gpuSeconds / advice->gpuSlowdown + decision.tollSeconds;
    using Why = placement::Decision::Why;
    const bool warmingUp = decision.why == Why::NotPaidYet || decision.why == Why::GpuStarting;
    cause_ = warmingUp ? LaunchCause::WarmUp : LaunchCause::Choice;
    const bool weighted = advice->cpuSlowdown != terms.cpuSlowdown || advice->gpuSlowdown != terms.gpuSlowdown;
    if (!process.mayHaveDevice())
        doWithoutDevice();
    else if (process.trace().enabled())
        reason_ = keep(explain(decision, advice->model) + (weighted ? "; times are weighted by the goal" : ""));

    if (decision.part > 0) {
        const double fraction = tapers() ? std::sqrt(decision.part) : decision.part;
        part_ = team * static_cast<std::uint64_t>(std::ceil(fraction * loop.trips / team));
    }
    if (decision.split) {
        start_ = memory::now();
        if (!offload)
            offload.emplace(binding_, loop, size_.threads, situation.stackFloor);
        if (offload->problem().empty() && Split::partsKeepApart(*offload, loop.trips)) {
            constexpr double kWorthAnotherGpu = 1;
            process.openDeviceInBackground();
            reason_ = keep(std::string(reason_) + "; both together are faster");
            return beginSplit(
                *offload, loop,
                {true, decision.gpuSeconds > kWorthAnotherGpu, false, decision.cpuSeconds, decision.gpuSeconds});
        }
    }
    if (!decision.onGpu()) {
        if (advice->fetchData && memory::anythingResident()) {
            if (!offload) {
                const double start = memory::now();
                offload.emplace(binding_, loop, size_.threads, situation.stackFloor);
                advisor.soughtData(binding_, memory::now() - start);
            }
            memory::bringHome(offload->footprint());
        }
        return false;
    }
    if (!situation.teamIsHere) {
        reason_ = "it goes to the GPU once its team meets before it";
        process.openDeviceInBackground();
        return false;
    }
    return goToDevice(offload, loop, situation, decision.timed);
}

bool Launch::goToDevice(std::optional<Offload>& offload, const aira_loop& loop, const Situation& situation,
                        bool timed) {
    if (!Process::get().openDevice())
        return doWithoutDevice();
    start_ = memory::now();
    if (!offload)
        offload.emplace(binding_, loop, size_.threads, situation.stackFloor);
    return offload->problem().empty() ? runOnDevice(*offload, loop, situation, timed)
                                      : refuse(offload->problem(), start_);
}

bool Launch::doWithoutDevice() {
    reason_ = Process::get().deviceProblem();
    cause_ = LaunchCause::NoGpu;
    return false;
}

bool Launch::refuse(std::string_view reason, double since) {
    cause_ = LaunchCause::Obstacle;
    reason_ = keep(std::string(reason));
    if (Process::get().settings().device == DeviceChoice::Auto)
        binding_.hints.rest(reason, memory::now() - since);
    return false;
}

// ---- In chunks -----------------------------------------------------------------------------------------------------

bool Launch::allows(std::int32_t freedom, const aira_loop& loop, const Situation& situation) const {
    return isDivisible(loop, situation, 2) && (binding_.kernel->flags & freedom) != 0 &&
           !Process::get().settings().verify;
}

bool Launch::beginSplit(Offload& offload, const aira_loop& loop, Split::Terms terms) {
    if (!canMergeStates(binding_))
        return refuse("the results of its chunks cannot be combined", start_);
    terms.streams = terms.streams || memory::summary(offload.footprint()).bytes > Process::get().deviceCapacity();
    std::string reason = std::string(reason_) + (terms.streams ? "; its data streams through the device" : "");
    const auto advised = std::exchange(advised_, false) ? std::optional(size_) : std::nullopt;
    split_ = new SplitLaunch(binding_, std::move(offload), loop, size_.threads, terms, std::move(reason), advised);
    return continueSplit(loop);
}

bool Launch::continueSplit(const aira_loop& loop) {
    const Split::Step step = split_->next(loop);
    part_ = step.part;
    skipped_ = step.skipped;
    if (part_ == 0) {
        delete std::exchange(split_, nullptr);
    } else if (const int threads = split_->threadsOfCpu(); threads < size_.threads) {
        option_.threads = threads;
        option_.placement = protocol::Placement::Close;
    }
    return part_ == 0;
}

// ---- On a device ---------------------------------------------------------------------------------------------------

bool Launch::runOnDevice(Offload& offload, const aira_loop& loop, const Situation& situation, bool timed) {
    Process& process = Process::get();
    const Settings& settings = process.settings();
    const bool byShares = (binding_.kernel->flags & AIRA_KERNEL_BY_SHARES) != 0;
    if (byShares && settings.verify)
        return refuse("AIRA_VERIFY cannot check the results of each thread", start_);
    const client::Device device = process.clientDevice();
    const std::uint64_t bytes = memory::summary(offload.footprint()).bytes;
    timed = timed || (process.trace().enabled() && settings.traceWaits) || tuning::Governor::ifActive() != nullptr ||
            client::mustRest();

    // The clock stops while this launch waits for its turn, and for earlier ones.
    const double preparation = timed || advised_ ? memory::now() - start_ : 0;
    client::beginDevice(device, {cpuSeconds_, gpuSeconds_, bytes, bytes});
    if (timed) {
        memory::finishLaunches();
        start_ = memory::now() - preparation;
    }
    memory::LaunchResult result = byShares ? runByShares(binding_, situation.seats, situation.stackFloor, timed)
                                           : offload.run(timed, settings.verify);
    const double seconds = timed || process.trace().enabled() ? memory::now() - start_ : 0;
    keepQueueShort(gpuSeconds_);
    client::endDevice(device);
    if (result.outcome == memory::LaunchOutcome::GaveUp)
        ++binding_.hints.timesGivenUp;
    if (result.tooLarge && bytes <= process.deviceCapacity() && Crew::dismissConveyors())
        return runOnDevice(offload, loop, situation, timed);
    if (result.tooLarge && allows(AIRA_KERNEL_DIVISIBLE, loop, situation))
        return beginSplit(offload, loop, {.streams = true});
    if (result.outcome != memory::LaunchOutcome::Done)
        return refuse(result.reason, start_);

    if (std::exchange(advised_, false)) {
        const double resident = std::max(seconds - preparation - result.transferSeconds, result.kernelSeconds);
        const client::Terms terms = client::terms();
        const bool representative = timed && !terms.contended;
        // Copies wait their turn on a busy GPU, which its slowdown has been charged for.
        const double moving = (result.transferSeconds - result.loadingSeconds) / terms.gpuSlowdown;
        Advisor::get().ranOnGpu(
            binding_, loop, size_, representative ? std::optional(resident) : std::nullopt,
            {moving, static_cast<double>(result.bytesToDevice), static_cast<double>(result.bytesToHost), preparation});
    }
    if (process.trace().enabled()) {
        notes().device = process.deviceName();
        notes().entry = offload.variant().entry;
        notes().deviceSeconds = seconds;
        notes().transferSeconds = result.transferSeconds;
        notes().kernelSeconds = timed ? std::optional(result.kernelSeconds) : std::nullopt;
        if (settings.profile)
            notes().features = offload.features();
    }
    if (settings.verify) {
        notes().verification.emplace(offload, loop, std::move(result.writes));
        return false;
    }
    if (!byShares)
        offload.deliverResults();
    account(tuning::kOnDevice, seconds);
    writeTrace(&loop, seconds);
    return true;
}

// ---- Afterwards ----------------------------------------------------------------------------------------------------

void Launch::account(int threads, double seconds) {
    client::restAfter(seconds);
    tuning::Governor* governor = tuning::Governor::ifActive();
    if (governor == nullptr)
        return;
    const power::Usage usage = tuning::KernelTuning::of(binding_, site_, nullptr)
                                   .account(*governor, {threads, seconds}, part_ == 0 && !isTrial_);
    if (Process::get().trace().enabled())
        notes().usage = usage;
    governor->restAfter(seconds);
}

void Launch::reportDifferences() {
    const std::vector<std::string> differences = notes_->verification->differences(Process::get().deviceName());
    reason_ = keep(reason_ + (differences.empty() ? "; the CPU agrees" : "; against the CPU, " + differences.front()));
    // A solver would repeat itself thousands of times. The trace has every launch.
    if (differences.empty() || binding_.hints.reportedDifference.exchange(true))
        return;
    for (const std::string& difference : differences)
        warn(std::string("AIRA_VERIFY: ") + site_.name + ": " + difference);
}

void Launch::writeTrace(const aira_loop* loop, double seconds) {
    Trace& trace = Process::get().trace();
    if (!trace.enabled())
        return;
    std::string reason = reason_;
    if (const client::Terms terms = client::terms(); terms.governed)
        reason += std::string("; ") + terms.reason;

    LaunchEvent event;
    event.kernel = site_.name;
    event.reason = reason;
    event.cause = cause_;
    event.threads = granted_ > 0 ? granted_ : size_.threads;
    event.start = start_;
    event.seconds = seconds;
    if (loop != nullptr)
        event.iterations = part_ > 0 ? loop->iterations / loop->trips * part_ : loop->iterations;
    if (notes_) {
        event.device = notes_->device;
        event.seconds = notes_->deviceSeconds.value_or(seconds);
        event.transferSeconds = notes_->transferSeconds;
        event.kernelSeconds = notes_->kernelSeconds;
        event.features = notes_->features;
        event.usage = notes_->usage;
    }
    const bool described = event.device == "cpu" && loop != nullptr && binding_.tuning != nullptr;
    const std::string variant = described ? describe(option_) : notes_ ? notes_->entry : "";
    event.variant = variant;
    if (event.device != "cpu")
        event.threads = 1;
    trace.write(event);
}

} // namespace aira
