// Chooses a call's variant, and learns from its time. execution.cpp runs it.

#include "components/invocation.hpp"

#include "client/rest.hpp"
#include "components/catalogue.hpp"
#include "components/goals.hpp"
#include "dispatch/placement/explanation.hpp"
#include "dispatch/process.hpp"
#include "memory/guest.hpp"

#include <algorithm>
#include <cmath>

namespace aira::components {

Invocation::Invocation(const aira_component& component, const void* arguments, const char* function, const Variant* own,
                       void* closure)
    : component_(component), arguments_(arguments), function_(function != nullptr ? function : component.name),
      closure_(closure) {
    component.describe(arguments, &call_);
    findCandidates(own);
    estimate();
}

void Invocation::findCandidates(const Variant* own) {
    const Process& process = Process::get();
    const bool allowed = process.mayHaveDevice() && (process.settings().forcesDevice() || client::terms().gpuAllowed);
    if (allowed && own != nullptr)
        Catalogue::loadPlugIns();
    std::vector<const Variant*> variants = Catalogue::Access()->variantsOf(component_.name);
    if (own != nullptr)
        variants.insert(variants.begin(), own);
    for (const Variant* variant : variants) {
        const bool placed =
            variant->device == AIRA_CPU || (allowed && variant->device == static_cast<int>(process.clientDevice()));
        if (placed && (variant->suits == nullptr || variant->suits(arguments_) != 0))
            candidates_.push_back({variant, {}});
    }
    std::ranges::stable_sort(candidates_, {}, &Candidate::onDevice);
    const Catalogue::Access catalogue;
    std::erase_if(candidates_, [&](const Candidate& c) { return catalogue->started(*c.variant) == false; });
}

void Invocation::estimate() {
    const client::Terms terms = client::terms();
    const bool moves = memory::anythingResident() || std::ranges::any_of(candidates_, &Candidate::onDevice);
    const auto traffic = moves ? memory::traffic(call_) : memory::CallTraffic();
    const bool isOpen = memory::deviceState() == memory::DeviceState::Ready;
    const double returning = Overheads::returnSeconds(static_cast<double>(traffic.taken));
    const Catalogue::Access catalogue;
    const Overheads& overheads = catalogue->recordOf(component_.name).overheads;
    const auto moving = [&](std::uint64_t bytes) {
        return overheads.copySeconds(static_cast<double>(bytes), catalogue->bytesPerSecond);
    };
    for (Candidate& candidate : candidates_) {
        const Variant& variant = *candidate.variant;
        TimeModel::Estimate& estimate = candidate.option.estimate;
        estimate = catalogue->modelOf(component_.name, variant.name).estimate(component_, call_);
        // One measurement may be mostly of loading code.
        if (const double guess = guessFor(candidate); guess > 0 && estimate.atBest == 0 && !estimate.measured) {
            estimate.seconds = estimate.seconds > 0 ? std::min(estimate.seconds, guess) : guess;
            estimate.atBest = estimate.seconds / 4;
        }
        const double recurring = candidate.onDevice() ? moving(traffic.everyLaunch) + Overheads::kLeastSeconds : 0;
        const double slowdown = candidate.onDevice() ? terms.gpuSlowdown : terms.cpuSlowdown;
        estimate.seconds = estimate.seconds > 0 ? estimate.seconds * slowdown + recurring : 0;
        estimate.atBest += recurring;
        candidate.startSeconds =
            overheads.priceOfStart((catalogue->started(variant) ? 0 : variant.start_seconds) +
                                   (candidate.onDevice() && !isOpen ? Process::get().startSeconds() : 0));
        candidate.option.once = candidate.startSeconds +
                                (candidate.onDevice() ? moving(traffic.toDevice) + returning : moving(traffic.toHost));
    }
}

/// 0 if there is none. The host's candidates must have been estimated before a device's.
double Invocation::guessFor(const Candidate& candidate) const {
    constexpr double kLikelyGain = 4; // Of a variant that someone has troubled to write for a device.
    if (candidate.variant->rate > 0)
        return sampleOf(call_).work / candidate.variant->rate;
    const Candidate* host = candidate.onDevice() ? quickest(false) : nullptr;
    return host != nullptr ? host->option.estimate.seconds / kLikelyGain : 0;
}

const Invocation::Candidate* Invocation::quickest(bool device) const {
    const auto rank = [&](const Candidate& c) {
        return std::tuple(c.onDevice() != device, c.option.estimate.seconds == 0, c.option.estimate.seconds);
    };
    const auto best = std::ranges::min_element(candidates_, {}, rank);
    return best != candidates_.end() && best->onDevice() == device ? &*best : nullptr;
}

Option Invocation::weighed(const Candidate& candidate) const {
    Option option = candidate.option;
    if (const Candidate* host = quickest(false); host != nullptr && candidate.onDevice())
        option.estimate.seconds =
            weighedDeviceSeconds(component_.name, option.estimate.seconds, host->option.estimate.seconds);
    return option;
}

Invocation::Side Invocation::side(bool device) const {
    const Candidate* best = quickest(device);
    if (best == nullptr)
        return {HUGE_VAL};
    return {weighed(*best).estimate.seconds, best->startSeconds, best->option.once - best->startSeconds,
            best->option.estimate.seconds > 0};
}

bool Invocation::run(std::optional<bool> onDevice) {
    memory::finishLaunches(); // Their time is no variant's.
    const double start = memory::now();
    const bool forced = Process::get().settings().forcesDevice();
    std::string declined;
    while (!candidates_.empty()) {
        const bool side = forced || onDevice.value_or(false);
        const bool wanted = (forced || onDevice) && quickest(side) != nullptr;
        std::vector<Option> options;
        std::vector<std::size_t> indices;
        for (std::size_t i = 0; i < candidates_.size(); ++i) {
            if (!wanted || candidates_[i].onDevice() == side) {
                options.push_back(weighed(candidates_[i]));
                indices.push_back(i);
            }
        }
        const Selector::Choice choice = Catalogue::Access()->recordOf(component_.name).selector.choose(options);
        const Candidate chosen = candidates_[indices[choice.option]];
        if (chosen.variant == callers_) {
            reason_ = declined + reasonFor(chosen, choice.trial, wanted);
            callersStart_ = memory::now();
            return false;
        }
        if (attempt(chosen)) {
            favourite_ = choice.trial || !chosen.option.estimate.measured ? nullptr : chosen.variant;
            reason_ = declined + reasonFor(chosen, choice.trial, wanted);
            conclude(*chosen.variant, start);
            return true;
        }
        declined += std::string(chosen.variant->name) + " did not run: " + reason_ + "; ";
        candidates_.erase(candidates_.begin() + static_cast<std::ptrdiff_t>(indices[choice.option]));
    }
    return false;
}

/// Choosing takes 10 us once a library's threads have emptied the caches, which is too much beside a short call.
int Invocation::settleOn(const Variant& own) {
    constexpr int kCalls = 15;
    constexpr double kShortSeconds = 1e-3;
    if (favourite_ != &own || own.suits != nullptr || Process::get().trace().enabled() || client::mustRest() ||
        hasGoal())
        return 0;
    const double seconds = side(false).seconds;
    if (seconds > kShortSeconds)
        return 0;
    const Catalogue::Access catalogue;
    Catalogue::Record& learned = catalogue->recordOf(component_.name);
    learned.selector.repeat(kCalls, seconds);
    learned.secondsRun += kCalls * seconds;
    return kCalls;
}

std::string Invocation::reasonFor(const Candidate& chosen, bool trial, bool wanted) const {
    Process& process = Process::get();
    if (!process.trace().enabled())
        return {};
    if (process.settings().forcesDevice() && chosen.onDevice())
        return process.forcedReason();
    if (trial || wanted)
        return trial ? "it has yet to be measured" : "its chain is quickest so";
    return weighsPower() ? "it should suit the goal best" : "it should be the quickest";
}

/// The caller's code may hold kernels, which find their data where it is.
void Invocation::leaveToCaller(const Variant& own) {
    callers_ = &own;
    for (Candidate& candidate : candidates_)
        if (candidate.variant == callers_)
            candidate.option.once = 0;
}

void Invocation::callerHasRun() {
    memory::finishLaunches();
    usedHost_ = true;
    record(*callers_, call_, memory::now() - callersStart_);
    conclude(*callers_, callersStart_);
}

void Invocation::conclude(const Variant& variant, double start) {
    const double seconds = memory::now() - start;
    const Side host = side(false);
    const Side device = side(true);
    const double saving = std::isinf(host.seconds) ? 0 : host.seconds - device.seconds - device.moveSeconds;
    {
        const Catalogue::Access catalogue;
        Catalogue::Record& learned = catalogue->recordOf(component_.name);
        learned.selector.ran(seconds);
        learned.secondsRun += seconds;
        learned.overheads.saves(saving);
    }
    writeTrace(variant, start);
    keepToGoal(component_.name, usedDevice_, seconds);
}

int Invocation::train() {
    std::vector<std::pair<void*, std::vector<std::byte>>> saved;
    for (const aira_operand& operand : call_.operands) {
        const auto* bytes = static_cast<const std::byte*>(operand.data);
        if (operand.mode != AIRA_READS && memory::spanOf(operand) > 0)
            saved.emplace_back(const_cast<std::byte*>(bytes), std::vector(bytes, bytes + memory::spanOf(operand)));
    }
    constexpr int kRuns = 3;
    int measured = 0;
    for (const Candidate& candidate : candidates_) {
        const Variant& variant = *candidate.variant;
        bool ran = start(variant);
        for (int run = 0; run < kRuns && ran; ++run) {
            if (!candidate.onDevice())
                memory::bringHome(call_);
            ran = candidate.onDevice() ? runOnDevice(variant, arguments_, call_, false)
                                       : runOnHost(variant, arguments_, call_);
            for (const auto& [data, bytes] : saved)
                std::ranges::copy(bytes, static_cast<std::byte*>(data));
        }
        measured += ran ? 1 : 0;
    }
    Catalogue::Access()->recordOf(component_.name).secondsRun = HUGE_VAL;
    return measured;
}

void Invocation::record(const Variant& variant, const aira_call& call, double seconds) const {
    aira_sample sample = sampleOf(call);
    sample.seconds = seconds;
    if (!client::wasContended())
        Catalogue::Access()->modelOf(component_.name, variant.name).record(sample, component_.lookup);
}

void Invocation::writeTrace(const Variant& variant, double start) const {
    Process& process = Process::get();
    if (!process.trace().enabled())
        return;
    const std::string device = std::string(usedHost_ ? "cpu+" : "") + process.deviceName();
    std::string reason = reason_;
    for (const Candidate& candidate : candidates_) {
        if (const TimeModel::Estimate& estimate = candidate.option.estimate; estimate.seconds > 0)
            reason += std::string("; ") + candidate.variant->name + " " +
                      placement::duration(estimate.seconds + candidate.option.once) +
                      (estimate.measured ? " (measured)" : " (guessed)");
    }
    LaunchEvent event;
    event.kernel = function_;
    event.variant = variant.name;
    event.reason = reason;
    event.threads = usedHost_ ? process.cores() : 1;
    event.start = start;
    event.seconds = memory::now() - start;
    if (usedDevice_) {
        event.device = device;
        event.transferSeconds = transferSeconds_;
    }
    process.trace().write(event);
}

} // namespace aira::components
