#include "dispatch/placement/placer.hpp"

#include "dispatch/placement/foresight.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <unordered_map>
#include <utility>

namespace aira::placement {
namespace {

using Why = Decision::Why;
using Gpu = Conditions::Gpu;

constexpr double kBytesPerSecond = 10e9; // Of a move, mapping and protecting included.
constexpr double kWiredBytesPerSecond = 40e9;
constexpr double kCopySeconds = 20e-6;        // The least that a transfer takes.
constexpr double kSettlingSeconds = 2e-3;     // The least that a move takes: code is loaded, memory is mapped.
constexpr double kLaunchSeconds = 10e-6;      // The part of a GPU launch that does not grow with its work.
constexpr double kWaitSeconds = 10e-6;        // What a timed launch takes beyond one that returns at once,
constexpr double kQuickestLaunch = 6e-6;      // which takes at least this.
constexpr double kInstructionSeconds = 3e-10; // On one core; for launches that the model has not been asked about.

constexpr double kNoticeSeconds = 2e-3;   // A process that has run less than this is not worth a survey,
constexpr double kNoticeWork = 1e7;       // unless one launch is this large.
constexpr double kSurveyInterval = 20e-3; // Surveys are at least this far apart,
constexpr double kSurveyThrift = 200;     // and take at most this fraction of the time, inverted.
constexpr std::size_t kMaxObjects = 256;  // Enough to recognise shared data, even among 250,000 rows.

constexpr double kStartEarly = 0.5;     // The share of the price at which the GPU is started in the background.
constexpr double kSure = 1.5;           // Savings of this many prices to come are worth waiting for,
constexpr double kSureOnAnyWord = 16;   // or of this many if they are past or rest on one launch,
constexpr double kFarFaster = 4;        // if the GPU is this many times faster.
constexpr double kMaxLead = 4;          // In moves: a checkpoint does not end a good stay, but a bad phase soon does.
constexpr double kMaxDeficit = 1.5;     // In moves.
constexpr double kRetryPatience = 50;   // See the essay in the header.
constexpr double kTrialPatience = 25;   // The same, where the CPU has never been measured and may be close.
constexpr double kCloseCall = 3;        // Within this factor, that is.
constexpr double kDoubt = 24;           // A launch may take this many times longer than predicted.
constexpr double kEarlyDoubt = 6;       // Its first few timings are believed up to this many,
constexpr double kStallDoubt = 2;       // or this many if a stall
constexpr double kStallSeconds = 12e-3; // could explain them.
constexpr double kPartSeconds = 3e-3;   // What a measured part should take, as predicted.
constexpr double kLargestPart = 1.0 / 32;
constexpr int kSplitsForgiven = 2;
constexpr double kFollowingsInSplit = 16;
constexpr int kLaunchesUnwired = 4;
constexpr std::uint64_t kSteadyLaunches = 8;
constexpr std::uint64_t kCoastingRound = 16; // Short launches on the GPU, from one piece of advice to the next.
constexpr double kShortLaunch = 100e-6;
constexpr std::size_t kEnoughSamples = 3;
constexpr std::size_t kSettledSamples = Samples::kCapacity;
constexpr std::uint64_t kSamplePeriod = 64; // Launches between two timed ones,
constexpr double kSampleSeconds = 20e-3;    // and their time, at least: each empties the GPU's queue.

/// One part decides for the CPU, but the GPU takes a second: the first also pays for creating the team.
bool needsMeasuring(const SizeTimings& timings, const Decision& decision) {
    if (decision.onGpu() || (timings.cpuFromParts && decision.savings > decision.cost))
        return timings.cpuFromParts && timings.partsMeasured == 1;
    return timings.cpu.empty() && timings.partsMeasured == 0 && decision.cpuSeconds > kPartSeconds &&
           decision.cpuSeconds * kDoubt > decision.cost;
}

/// It assumes the worst: that the data of the side which does not have it goes there, and has to come back.
double savingOfSplit(const Decision& decision, double moveSeconds, bool dataOnGpu, double startSeconds) {
    constexpr double kMargin = 1.15;
    constexpr double kOverhead = 2e-3;
    if (decision.why == Why::Measuring || decision.why == Why::CpuTrial || (!decision.onGpu() && !decision.cpuMeasured))
        return 0;
    const double cpu = decision.cpuSeconds + (dataOnGpu ? moveSeconds : 0);
    const double gpu = decision.gpuSeconds + (dataOnGpu ? 0 : moveSeconds);
    const double together = (1 + startSeconds / gpu) / (1 / cpu + 1 / gpu);
    return (decision.onGpu() ? startSeconds + gpu : decision.cpuSeconds) - kMargin * together - kOverhead;
}

/// For a stream that the GPU would not take alone.
bool splitsPayForStart(SizeTimings& timings, const Conditions& conditions, const Decision& decision) {
    if (!timings.getsWired || conditions.gpu != Gpu::Closed || decision.onGpu())
        return false;
    const double saving = savingOfSplit(decision, 0, false, 0);
    if (saving <= 0)
        return false;
    timings.splitForgone.add(saving, conditions.nest);
    const Prospect prospect = prospectOf(timings.splitForgone, conditions);
    return prospect.ahead + prospect.behind > conditions.startSeconds + kLaunchesUnwired * decision.gpuSeconds;
}

/// Empty for a size that has not been seen.
const SizeTimings& timingsAt(const KernelTimings& timings, Size size) {
    static constexpr SizeTimings kNone;
    const auto known = timings.sizes.find(SizeClass::of(size));
    return known != timings.sizes.end() ? known->second : kNone;
}

/// A launch that repeats is soon prepared from what was kept of the last.
bool mayGetCheaperToPrepare(const SizeTimings& timings, Size size) {
    constexpr double kSmallPart = 0.05;
    return timings.preparing.size() <= (size.work == timings.surveyedWork ? kEnoughSamples : 1) &&
           timings.preparing.least() > std::max(kSmallPart * timings.modelCpu * size.work, kLaunchSeconds);
}

double transferSeconds(double bytes) {
    return bytes > 0 ? kCopySeconds + bytes / kBytesPerSecond : 0;
}

bool intersect(const std::vector<ObjectName>& a, const std::vector<ObjectName>& b) {
    return std::ranges::any_of(a, [&](ObjectName name) { return std::ranges::binary_search(b, name); });
}

} // namespace

// ---- Groups --------------------------------------------------------------------------------------------------------

Placer::KernelId Placer::addKernel(KernelTimings timings) {
    Kernel& kernel = kernels_.emplace_back();
    kernel.timings = std::move(timings);
    kernel.group = groups_.size();
    groups_.emplace_back();
    return kernels_.size() - 1;
}

bool Placer::wantsSurvey(KernelId id, Size size) const {
    const Kernel& kernel = kernels_[id];
    const SizeTimings& timings = timingsAt(kernel.timings, size);
    const bool isDue = kernel.secondsRun >= kernel.surveyDueAt;
    if (timings.modelCpu > 0)
        return isDue || mayGetCheaperToPrepare(timings, size);
    if (!isDue && size.work < kernel.leastWorkToPrepare && !groups_[kernel.group].onGpu)
        return false;
    const double lastRun = timings.cpu.median() * size.work * static_cast<double>(timings.launchesLastRun);
    return secondsRun_ + lastRun >= kNoticeSeconds || size.work >= kNoticeWork || !timings.gpu.empty();
}

/// A second survey shows whether the first was kept. Once data has moved, a launch on the CPU needs a footprint too.
bool Placer::affordsSurvey(KernelId id, Size size, double seconds, double tripsLeft) const {
    constexpr double kTrifle = 100e-6;
    constexpr double kAllowance = 1e-3;
    constexpr double kShare = 1.0 / 32;
    constexpr double kTrustInTrips = 0.25;
    const Kernel& kernel = kernels_[id];
    const SizeTimings& timings = timingsAt(kernel.timings, size);
    if (!timings.preparing.empty())
        seconds = timings.preparing.size() > 1 ? timings.preparing.least() : 0;
    if (seconds < kTrifle || std::ranges::any_of(groups_, &Group::onGpu))
        return true;
    const double launches = 1 + std::max(kTrustInTrips * tripsLeft, static_cast<double>(timings.launchesLastRun));
    return secondsSurveying_ + seconds <
           kAllowance + kShare * (secondsRun_ + launches * estimate(kernel, timings, size).cpuSeconds);
}

void Placer::surveyed(KernelId id, Size size, const Survey& survey) {
    secondsSurveying_ += survey.preparingSeconds;
    Kernel& kernel = kernels_[id];
    SizeTimings& timings = kernel.timings.sizes[SizeClass::of(size)];
    timings.modelCpu = survey.predicted.cpuSeconds / size.work;
    timings.modelGpu = survey.predicted.gpuSeconds / size.work;
    timings.moveSeconds = transferSeconds(survey.moveBytes);
    kernel.moveSeconds =
        std::ranges::max(kernel.timings.sizes | std::views::values | std::views::transform(&SizeTimings::moveSeconds));
    const double wiredBytes = survey.wirableShare * survey.everyLaunchBytes;
    timings.everyLaunchSeconds =
        transferSeconds(survey.everyLaunchBytes - wiredBytes) + wiredBytes / kWiredBytesPerSecond;
    timings.getsWired = wiredBytes > 0;
    timings.returnsAtOnce = survey.returnsAtOnce;
    timings.preparing.add(survey.reused ? 0 : survey.preparingSeconds);
    timings.followingSeconds = survey.followingSeconds;
    timings.surveyedWork = size.work;
    if (timings.preparing.size() > 1)
        kernel.leastWorkToPrepare = timings.preparing.least() / (timings.modelCpu * kernel.cpuError);
    kernel.unreachedBytes = survey.unreachedBytes;
    kernel.surveyDueAt = kernel.secondsRun + kSurveyInterval + kSurveyThrift * survey.secondsTaken;

    const auto objects = survey.objects.first(std::min(survey.objects.size(), kMaxObjects));
    if (!std::ranges::equal(objects, kernel.objects)) {
        kernel.objects.assign(objects.begin(), objects.end());
        for (const Kernel& other : kernels_) {
            if (other.group != kernel.group && intersect(kernel.objects, other.objects))
                merge(other.group, kernel.group);
        }
    }
    groups_[kernel.group].moveSeconds = priceOfMoving(kernel.group);
}

void Placer::merge(std::size_t into, std::size_t from) {
    // Whichever has more data stays where it is.
    if (groups_[from].moveSeconds > groups_[into].moveSeconds)
        std::swap(into, from);
    if (groups_[from].onGpu != groups_[into].onGpu)
        move(from, groups_[into].onGpu);

    Group& kept = groups_[into];
    const Group gone = std::exchange(groups_[from], {});
    kept.retreats = std::max(kept.retreats, gone.retreats);
    kept.balance.absorb(gone.balance, nest_);
    kept.foreseen += gone.foreseen;
    kept.lead += gone.lead;
    kept.stayCpuSeconds += gone.stayCpuSeconds;
    kept.stayTollSeconds += gone.stayTollSeconds;
    for (Kernel& kernel : kernels_) {
        if (kernel.group == from)
            kernel.group = into;
    }
}

/// A survey gives only a total, so each kernel's is spread evenly over its objects, and shared ones count once.
double Placer::priceOfMoving(std::size_t group) const {
    std::unordered_map<ObjectName, double> shares;
    double largest = 0;
    for (const Kernel& kernel : kernels_) {
        if (kernel.group != group)
            continue;
        largest = std::max(largest, kernel.moveSeconds);
        for (const ObjectName object : kernel.objects) {
            double& share = shares[object];
            share = std::max(share, kernel.moveSeconds / static_cast<double>(kernel.objects.size()));
        }
    }
    double total = 0;
    for (const auto& [object, share] : shares)
        total += share;
    return kSettlingSeconds + std::max(total, largest);
}

void Placer::move(std::size_t index, bool toGpu) {
    Group& group = groups_[index];
    forgone_.add(-group.balance.total(), nest_);
    group = {.onGpu = toGpu, .moveSeconds = group.moveSeconds, .retreats = group.retreats};
    ++moves_;
    for (Kernel& kernel : kernels_) {
        if (kernel.group != index)
            continue;
        kernel.arrived = false;
        kernel.lateBytes = 0;
        for (auto& [sizeClass, timings] : kernel.timings.sizes)
            timings.foreseenGain = 0;
    }
}

// ---- Decisions -----------------------------------------------------------------------------------------------------

Decision Placer::estimate(const Kernel& kernel, const SizeTimings& timings, Size size) {
    Decision result;
    result.cpuMeasured = !timings.cpu.empty();
    result.gpuMeasured = !timings.gpu.empty();
    if (timings.modelCpu == 0) {
        result.cpuSeconds =
            size.work * (result.cpuMeasured ? timings.cpu.median() : kInstructionSeconds / size.threads);
        return result;
    }

    // A launch that surprises on one device has probably more or less work than the compiler could tell, and will
    // surprise on the other too. A slow GPU launch may just suit the GPU badly, so it counts for less.
    double cpuError = result.cpuMeasured ? timings.cpu.median() / timings.modelCpu : kernel.cpuError;
    // A new team can stall for milliseconds at each of its first few launches.
    if (const double seconds = timings.cpu.median() * size.work;
        result.cpuMeasured && timings.cpu.size() < kSettledSamples && seconds < kBeyondDoubt)
        cpuError = std::min(cpuError, seconds < kStallSeconds ? kStallDoubt : kEarlyDoubt);
    double gpuError = result.gpuMeasured ? timings.gpu.median() / timings.modelGpu : kernel.gpuError;
    // A first launch's parts also pay for touching its pages, which no later launch will.
    if (timings.cpuFromParts && result.gpuMeasured)
        cpuError = std::min(cpuError, kStallDoubt * std::max(gpuError, 1.0));
    if (!result.cpuMeasured && cpuError == 1 && gpuError > 0)
        cpuError = std::min(gpuError, std::sqrt(gpuError));
    if (gpuError == 0)
        gpuError = std::max(cpuError, 1.0);

    const double modelGpu = timings.modelGpu * size.work;
    const double fixed = std::min(modelGpu, kLaunchSeconds);
    result.cpuSeconds = timings.modelCpu * size.work * cpuError;
    result.gpuSeconds =
        result.gpuMeasured ? modelGpu * gpuError : fixed + (modelGpu - fixed) * gpuError + timings.everyLaunchSeconds;
    if (timings.returnsAtOnce)
        result.gpuSeconds = std::max(result.gpuSeconds - kWaitSeconds, std::min(result.gpuSeconds, kQuickestLaunch));
    result.gpuSeconds = std::max(result.gpuSeconds, timings.preparing.least());
    return result;
}

Prediction Placer::expect(KernelId id, Size size) const {
    const auto known = kernels_[id].timings.sizes.find(SizeClass::of(size));
    if (known == kernels_[id].timings.sizes.end())
        return {};
    const Decision figures = estimate(kernels_[id], known->second, size);
    return {figures.cpuSeconds, figures.gpuSeconds};
}

Decision Placer::decide(KernelId id, Size size, Conditions conditions) {
    Kernel& kernel = kernels_[id];
    nest_ = conditions.nest;
    const double meanAhead = kernel.dwindling.meanAhead(size.work, conditions.tripsLeft);
    conditions.tripsLeft *= meanAhead;
    if (conditions.outlook)
        conditions.outlook->left *= meanAhead;
    kernel.lastSize = SizeClass::of(size);
    kernel.lastSaving = 0;
    SizeTimings& timings = kernel.timings.sizes[kernel.lastSize];
    ++timings.launches;
    const bool possible = conditions.gpu != Gpu::Unavailable && timings.modelCpu > 0;
    if (possible)
        expireEvidence(kernel, timings, size, conditions);

    Decision decision = estimate(kernel, timings, size);
    decision.steady = timings.launches > kSteadyLaunches && !groups_[kernel.group].onGpu;
    if (!possible) {
        decision.why = conditions.gpu == Gpu::Unavailable ? Why::NoGpu : Why::TooSmall;
        if (conditions.gpu == Gpu::Unavailable && groups_[kernel.group].onGpu)
            move(kernel.group, false);
        return decision;
    }

    decision.cpuSeconds *= conditions.cpuSlowdown;
    decision.gpuSeconds *= conditions.gpuSlowdown;
    const bool wasOnGpu = groups_[kernel.group].onGpu;
    if (wasOnGpu)
        decideOnGpu(kernel, timings, decision);
    else
        decideOnCpu(kernel, timings, size, conditions, decision);
    if (conditions.splits && groups_[kernel.group].retreats == 0 && timings.splitsLost < kSplitsForgiven) {
        // Data that is going to the GPU for later launches is not spared its move by splitting this one.
        const bool staysThere =
            !wasOnGpu && decision.onGpu() && (decision.why == Why::Paid || conditions.tripsLeft >= 1);
        decision.split = savingOfSplit(decision, staysThere ? 0 : timings.moveSeconds, wasOnGpu,
                                       conditions.startSeconds) > kFollowingsInSplit * timings.followingSeconds;
        decision.startGpu = splitsPayForStart(timings, conditions, decision) || decision.startGpu;
    }
    besideStart_.active = decision.startGpu || conditions.gpu == Gpu::Opening;
    kernel.lastCpuSeconds = decision.cpuSeconds;
    decision.dataAway = groups_[kernel.group].onGpu;
    decision.steady = decision.steady && !decision.dataAway && !decision.split;
    const auto period = std::max(
        static_cast<std::uint64_t>(kSampleSeconds / std::max(decision.gpuSeconds, kLaunchSeconds)), kSamplePeriod);
    decision.timed = timings.gpuLaunches <= kEnoughSamples || timings.gpuLaunches % std::bit_floor(period) == 0;
    return decision;
}

void Placer::decideOnCpu(Kernel& kernel, SizeTimings& timings, Size size, const Conditions& conditions,
                         Decision& decision) {
    Group& group = groups_[kernel.group];
    if (group.retreats == 0)
        suspectToll(kernel.timings, timings, conditions, decision.cpuSeconds / conditions.cpuSlowdown);
    decision.tollSeconds = kernel.timings.toll * decision.cpuSeconds / conditions.cpuSlowdown;
    // However badly a kernel suits the GPU, it can always come home for its turn.
    const double gain =
        std::max(decision.cpuSeconds - decision.gpuSeconds - decision.tollSeconds, -2 * timings.moveSeconds);
    const bool wasForeseen = timings.launches <= timings.launchesLastRun && group.retreats == 0;
    // Launches can be so uneven that their median says little of their sum.
    const double mean = timings.pooledMean();
    const double usualGain =
        mean > 0 ? std::max(gain + mean * conditions.cpuSlowdown - decision.cpuSeconds, -2 * timings.moveSeconds)
                 : gain;
    const double toCome = wasForeseen ? usualGain * static_cast<double>(timings.launchesLastRun - timings.launches) : 0;
    group.foreseen += toCome - std::exchange(timings.foreseenGain, toCome);

    const double backoff = std::exp2(group.retreats);
    const double movePrice = group.moveSeconds * backoff;
    const double ownPrice = (kSettlingSeconds + timings.moveSeconds) * backoff;
    const Foresight ahead = foresee(timings, size, conditions, decision, gain, group.balance);
    decision.savings = std::max(group.balance.total() + std::max(group.foreseen, ahead.likely) + gain, 0.0);
    const bool waitsAnyway = conditions.gpu == Gpu::Opening && besideStart_.isFutile();
    decision.cost = (waitsAnyway ? 0 : conditions.startSeconds) + movePrice;

    const bool sure = std::max(group.foreseen, ahead.sure) + gain > kSure * decision.cost ||
                      decision.savings > kSureOnAnyWord * decision.cost;
    const bool worthWaiting = (waitsAnyway && gain > 0) || gain > conditions.startSeconds ||
                              (sure && decision.cpuSeconds > kFarFaster * (decision.gpuSeconds + decision.tollSeconds));
    if (gain > conditions.startSeconds + ownPrice) {
        decision.why = Why::PaysAlone;
        decision.savings = gain;
        decision.cost = conditions.startSeconds + ownPrice;
    } else if (decision.savings > decision.cost && worthWaiting) {
        decision.why = Why::Paid;
    } else if (std::max(gain, timings.hasOwnMean() ? usualGain : 0) <= 0) {
        decision.why = Why::CpuFaster;
    } else {
        const Prospect all = prospectOf(forgone_, conditions);
        const bool promising = group.balance.total() > 0 && all.ahead + all.behind / kStartEarly > decision.cost;
        const bool confirmed =
            !conditions.outlook && timings.cpu.size() > 1 && ahead.sure > 0 && ahead.sure + gain > decision.cost;
        decision.startGpu = conditions.gpu == Gpu::Closed &&
                            (group.foreseen > decision.cost || ((promising || confirmed) && !wasForeseen));
        const bool starting = decision.startGpu || conditions.gpu == Gpu::Opening;
        decision.why = starting && decision.savings > movePrice ? Why::GpuStarting : Why::NotPaidYet;
    }

    if (conditions.divisible && needsMeasuring(timings, decision)) {
        decision.why = Why::Measuring;
        decision.part = std::min(kLargestPart, kPartSeconds / (timings.modelCpu * size.work));
        ++timings.partsMeasured;
        --timings.launches;
        return;
    }
    if (decision.onGpu()) {
        move(kernel.group, true);
        groups_[kernel.group].lead = gain;
        return;
    }
    // The last run has shown whether these launches pay, so they are no argument for starting the GPU on the off
    // chance.
    if (wasForeseen && conditions.gpu == Gpu::Closed)
        return;
    kernel.lastSaving = timings.hasOwnMean() ? usualGain : gain;
    addSaving(group, kernel.lastSaving);
}

void Placer::addSaving(Group& group, double seconds) {
    forgone_.add(group.balance.add(seconds, nest_), nest_);
}

void Placer::decideOnGpu(Kernel& kernel, const SizeTimings& timings, Decision& decision) {
    Group& group = groups_[kernel.group];
    const double gain = decision.cpuSeconds - decision.gpuSeconds;
    decision.cost = group.moveSeconds;
    if (group.lead < -kMaxDeficit * group.moveSeconds) {
        decision.why = Why::Retreat;
        decision.savings = group.lead;
        ++group.retreats;
        move(kernel.group, false);
        return;
    }
    // A kernel that comes home is charged through the transfers that it causes.
    const double roundTrip = 2 * timings.moveSeconds + kCopySeconds;
    const double lead = std::max(decision.cpuSeconds / decision.gpuSeconds / kCloseCall, 1.0);
    const double patience = kTrialPatience * lead * lead;
    const bool onlyPredicted = !decision.cpuMeasured && kernel.cpuError == 1;
    if (-gain > roundTrip)
        decision.why = Why::CpuFaster;
    else if (onlyPredicted && kernel.timings.secondsSinceCpu > patience * (decision.cpuSeconds + roundTrip))
        decision.why = Why::CpuTrial;
    else
        decision.why = Why::DataIsThere;
    // What a trial moves is our doing, and says nothing of the program.
    group.onTrial = decision.why == Why::CpuTrial;
    if (group.onTrial) {
        for (Kernel& other : kernels_)
            other.arrived = other.arrived && other.group != kernel.group;
    }
    group.lead = std::min(group.lead, kMaxLead * group.moveSeconds) + (decision.onGpu() ? gain : 0);
    decision.savings = group.lead;
}

void Placer::expireEvidence(Kernel& kernel, SizeTimings& timings, Size size, const Conditions& conditions) {
    const Group& group = groups_[kernel.group];
    const double retry = (1 + kMaxDeficit) * group.moveSeconds * std::exp2(group.retreats);
    KernelTimings& learned = kernel.timings;
    if (learned.secondsSinceGpu >
        kRetryPatience * (conditions.startSeconds + retry + timings.gpu.median() * size.work)) {
        learned.secondsSinceGpu = 0;
        learned.toll = 0;
        kernel.gpuError = 0;
        for (auto& [sizeClass, other] : learned.sizes) {
            other.gpu.clear();
            other.gpuLaunches = 0;
        }
    }
    // On the GPU the CPU is never measured again, so only a median can be trusted for good.
    if (!timings.cpu.empty() && timings.cpu.size() < kEnoughSamples &&
        learned.secondsSinceCpu > kRetryPatience * (retry + timings.cpu.median() * size.work)) {
        learned.secondsSinceCpu = 0;
        kernel.cpuError = 1;
        timings.cpu.clear();
    }
}

// ---- Measurements --------------------------------------------------------------------------------------------------

void Placer::ranOnCpu(KernelId id, Size size, double seconds, bool representative) {
    Kernel& kernel = kernels_[id];
    SizeTimings& timings = kernel.timings.sizes[SizeClass::of(size)];
    kernel.secondsRun += seconds;
    secondsRun_ += seconds;
    kernel.timings.secondsSinceGpu += seconds;
    kernel.timings.secondsSinceCpu = 0;
    besideStart_.add(kernel.lastCpuSeconds, seconds);
    if (!representative || seconds <= 0)
        return;
    if (std::exchange(timings.cpuFromParts, false))
        timings.cpu.clear();
    timings.cpu.add(seconds / size.work);
    // The first launches may be slow from creating threads and touching pages, which says nothing of others.
    if (timings.launches > kSettledSamples) {
        ++timings.cpuLaunches;
        timings.cpuSeconds += seconds;
    }
    if (timings.modelCpu > 0 && (timings.cpu.size() >= kSettledSamples || timings.cpu.median() < timings.modelCpu))
        kernel.cpuError = timings.cpu.median() / timings.modelCpu;
}

void Placer::measuredPart(KernelId id, Size size, double seconds, double fraction) {
    SizeTimings& timings = kernels_[id].timings.sizes[SizeClass::of(size)];
    timings.cpu.add(seconds / fraction / size.work);
    timings.cpuFromParts = true;
    if (seconds > kBeyondDoubt)
        ++timings.partsMeasured;
}

void Placer::coasted(KernelId id, std::uint64_t launches, double seconds) {
    Kernel& kernel = kernels_[id];
    SizeTimings& timings = kernel.timings.sizes[kernel.lastSize];
    timings.launches += launches;
    besideStart_.add(kernel.lastCpuSeconds * static_cast<double>(launches), seconds);
    if (!besideStart_.active) {
        timings.cpuLaunches += launches;
        timings.cpuSeconds += seconds;
    }
    kernel.timings.secondsSinceGpu += seconds;
    kernel.secondsRun += seconds;
    secondsRun_ += seconds;
    if (!groups_[kernel.group].onGpu)
        addSaving(groups_[kernel.group], kernel.lastSaving * static_cast<double>(launches));
}

int Placer::ranOnGpu(KernelId id, Size size, std::optional<double> seconds, Transfers transfers) {
    Kernel& kernel = kernels_[id];
    Group& group = groups_[kernel.group];
    SizeTimings& timings = kernel.timings.sizes[SizeClass::of(size)];
    const Decision before = estimate(kernel, timings, size);
    ++timings.gpuLaunches;
    lastGpuKernel_ = id;
    timings.preparing.add(transfers.preparingSeconds);
    if (seconds && *seconds > 0 && timings.modelGpu > 0) {
        timings.gpu.add(*seconds / size.work);
        kernel.gpuError = timings.gpu.median() / timings.modelGpu;
    }

    // A kernel's first transfers are the move, which has been paid for. One that works through an array slice by slice
    // finishes its move later, and that does not recur either.
    double toll = std::exchange(kernel.arrived, true) ? transfers.seconds : 0;
    if (const double late = std::min(transfers.bytesToDevice, kernel.unreachedBytes - kernel.lateBytes);
        toll > 0 && late > 0) {
        kernel.lateBytes += late;
        toll *= 1 - late / (transfers.bytesToDevice + transfers.bytesToHost);
    }
    const Decision after = estimate(kernel, timings, size);
    group.lead += (after.cpuSeconds - after.gpuSeconds) - (before.cpuSeconds - before.gpuSeconds) - toll;
    addStay(kernel, after.cpuSeconds, after.gpuSeconds, toll);
    kernel.lastCpuSeconds = after.cpuSeconds;
    kernel.lastGpuSeconds = after.gpuSeconds;
    const bool steady = group.onGpu && timings.gpuLaunches > kCoastingRound && transfers.seconds == 0 &&
                        after.gpuSeconds < std::min(after.cpuSeconds, kShortLaunch);
    return steady ? static_cast<int>(-timings.gpuLaunches % kCoastingRound) : 0;
}

void Placer::coastedOnGpu(KernelId id, int launches) {
    Kernel& kernel = kernels_[id];
    SizeTimings& timings = kernel.timings.sizes[kernel.lastSize];
    timings.launches += launches;
    timings.gpuLaunches += launches;
    if (Group& group = groups_[kernel.group]; group.onGpu) {
        group.lead += launches * (kernel.lastCpuSeconds - kernel.lastGpuSeconds);
        addStay(kernel, launches * kernel.lastCpuSeconds, launches * kernel.lastGpuSeconds, 0);
    }
}

void Placer::addStay(Kernel& kernel, double cpuSeconds, double gpuSeconds, double toll) {
    Group& group = groups_[kernel.group];
    group.stayTollSeconds += toll;
    group.stayCpuSeconds += cpuSeconds;
    kernel.secondsRun += cpuSeconds;
    secondsRun_ += cpuSeconds;
    kernel.timings.secondsSinceGpu = 0;
    kernel.timings.secondsSinceCpu += gpuSeconds + toll;
    kernel.timings.toll = group.stayTollSeconds / group.stayCpuSeconds;
}

void Placer::ranSplit(KernelId id, Size size, const SplitTimes& times) {
    Kernel& kernel = kernels_[id];
    SizeTimings& timings = kernel.timings.sizes[SizeClass::of(size)];
    // The stream's first launches would argue against going on to those that pay.
    if (timings.getsWired && ++timings.splits <= kLaunchesUnwired)
        return;
    if (const Decision alone = estimate(kernel, timings, size); times.seconds > 0 && alone.gpuMeasured) {
        if (timings.aloneBeforeSplit == 0)
            timings.aloneBeforeSplit = std::min(alone.cpuSeconds, alone.gpuSeconds) / size.work;
        timings.splitsLost = times.seconds > timings.aloneBeforeSplit * size.work ? timings.splitsLost + 1 : 0;
    }
    if (times.cpuSeconds > 0)
        ranOnCpu(id, size, times.cpuSeconds, true);
    if (times.gpuSeconds > 0)
        ranOnGpu(id, size, times.gpuSeconds + (times.withTransfers ? 0 : timings.everyLaunchSeconds), {});
}

void Placer::pulledBack(ObjectName object, double seconds) {
    const auto user = std::ranges::find_if(
        kernels_, [&](const Kernel& kernel) { return std::ranges::binary_search(kernel.objects, object); });
    if (user != kernels_.end())
        charge(user - kernels_.begin(), seconds);
    else if (lastGpuKernel_ < kernels_.size())
        charge(lastGpuKernel_, seconds);
}

void Placer::charge(KernelId id, double seconds) {
    Kernel& kernel = kernels_[id];
    Group& group = groups_[kernel.group];
    if (!group.onGpu || group.onTrial)
        return;
    group.lead -= seconds;
    group.stayTollSeconds += seconds;
    if (group.stayCpuSeconds > 0)
        kernel.timings.toll = group.stayTollSeconds / group.stayCpuSeconds;
}

} // namespace aira::placement
