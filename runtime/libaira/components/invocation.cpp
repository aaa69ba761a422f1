#include "components/invocation.hpp"

#include "client/rest.hpp"
#include "components/catalogue.hpp"
#include "components/goals.hpp"
#include "device/helper_thread.hpp"
#include "dispatch/placement/explanation.hpp"
#include "dispatch/process.hpp"
#include "dispatch/warning.hpp"
#include "memory/guest.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace aira::components {
namespace {

constexpr double kCopySeconds = 20e-6; // The least that a transfer takes.

double footprintOf(const aira_call& call) {
    double bytes = 0;
    for (const aira_operand& operand : call.operands)
        bytes += static_cast<double>(memory::spanOf(operand));
    return bytes;
}

memory::Traffic trafficOf(const aira_call& call) {
    memory::Traffic total;
    for (const aira_operand& operand : call.operands) {
        const memory::Traffic own = memory::traffic(operand);
        total = {total.toDevice + own.toDevice, total.toHost + own.toHost, total.everyLaunch + own.everyLaunch};
    }
    return total;
}

bool isForced() {
    const DeviceChoice choice = Process::get().settings().device;
    return choice == DeviceChoice::Gpu || choice == DeviceChoice::Emu;
}

} // namespace

struct Invocation::Part {
    std::vector<std::max_align_t> storage;
    aira_call call{};

    Part(const aira_component& component, const void* whole, int extent, std::size_t first, std::size_t count)
        : storage(component.argument_bytes / sizeof(std::max_align_t) + 1) {
        std::memcpy(storage.data(), whole, component.argument_bytes);
        component.narrow(storage.data(), extent, first, count);
        component.describe(storage.data(), &call);
    }
};

Invocation::Invocation(const aira_component& component, const void* arguments, const char* function, const Variant* own,
                       void* closure)
    : component_(component), arguments_(arguments), function_(function != nullptr ? function : component.name),
      closure_(closure) {
    component.describe(arguments, &call_);
    findCandidates(own);
    estimate();
}

// ---- Choosing ------------------------------------------------------------------------------------------------------

void Invocation::findCandidates(const Variant* own) {
    const Process& process = Process::get();
    const bool allowed = process.mayHaveDevice() && (isForced() || client::terms().gpuAllowed);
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
    const Catalogue::Access catalogue;
    std::erase_if(candidates_, [&](const Candidate& c) { return catalogue->started(*c.variant) == false; });
}

void Invocation::estimate() {
    const client::Terms terms = client::terms();
    const bool moves = memory::anythingResident() || std::ranges::any_of(candidates_, &Candidate::onDevice);
    const memory::Traffic traffic = moves ? trafficOf(call_) : memory::Traffic();
    const bool isOpen = memory::deviceState() == memory::DeviceState::Ready;
    const Catalogue::Access catalogue;
    const auto moving = [&](std::uint64_t bytes) {
        return bytes > 0 ? kCopySeconds + static_cast<double>(bytes) / catalogue->bytesPerSecond : 0;
    };
    for (Candidate& candidate : candidates_) {
        const Variant& variant = *candidate.variant;
        TimeModel::Estimate& estimate = candidate.option.estimate;
        estimate = catalogue->modelOf(component_.name, variant.name).estimate(component_, call_);
        // One measurement may be mostly of loading code.
        if (const double guess = variant.rate > 0 ? sampleOf(call_).work / variant.rate : 0;
            guess > 0 && estimate.atBest == 0 && !estimate.measured) {
            estimate.seconds = estimate.seconds > 0 ? std::min(estimate.seconds, guess) : guess;
            estimate.atBest = estimate.seconds / 4;
        }
        const double recurring = candidate.onDevice() ? moving(traffic.everyLaunch) + kCopySeconds : 0;
        const double slowdown = candidate.onDevice() ? terms.gpuSlowdown : terms.cpuSlowdown;
        estimate.seconds = estimate.seconds > 0 ? estimate.seconds * slowdown + recurring : 0;
        estimate.atBest += recurring;
        candidate.startSeconds = (catalogue->started(variant) ? 0 : variant.start_seconds) +
                                 (candidate.onDevice() && !isOpen ? Process::get().startSeconds() : 0);
        candidate.option.once =
            candidate.startSeconds + moving(candidate.onDevice() ? traffic.toDevice : traffic.toHost);
    }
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
    std::string declined;
    while (!candidates_.empty()) {
        const bool side = isForced() || onDevice.value_or(false);
        const bool wanted = (isForced() || onDevice) && quickest(side) != nullptr;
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
            reason_ = declined + reasonFor(chosen, choice.trial, wanted);
            conclude(*chosen.variant, start);
            return true;
        }
        declined += std::string(chosen.variant->name) + " did not run: " + reason_ + "; ";
        candidates_.erase(candidates_.begin() + static_cast<std::ptrdiff_t>(indices[choice.option]));
    }
    return false;
}

std::string Invocation::reasonFor(const Candidate& chosen, bool trial, bool wanted) const {
    Process& process = Process::get();
    if (!process.trace().enabled())
        return {};
    if (isForced() && chosen.onDevice())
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
    {
        const Catalogue::Access catalogue;
        Catalogue::Record& learned = catalogue->recordOf(component_.name);
        learned.selector.ran(seconds);
        learned.secondsRun += seconds;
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

// ---- Running -------------------------------------------------------------------------------------------------------

bool Invocation::start(const Variant& variant) {
    Process& process = Process::get();
    if (variant.device != AIRA_CPU && !process.openDevice()) {
        reason_ = process.deviceProblem();
        return false;
    }
    std::optional<bool> started = Catalogue::Access()->started(variant);
    if (!started) {
        static std::mutex oneAtATime;
        const std::lock_guard lock(oneAtATime);
        if (started = Catalogue::Access()->started(variant); !started) {
            const auto begin = [&](const aira_context& context) { return variant.start(&context); };
            started = (variant.device == AIRA_CPU ? begin({}) : memory::visitDevice(begin)) == 0;
            Catalogue::Access()->started(variant) = started;
            if (!*started && isForced())
                warn(std::string("the variant ") + variant.name + " of " + component_.name + " could not start");
        }
    }
    reason_ = "it could not start";
    return *started;
}

bool Invocation::prepareToOverlap(bool device) {
    const Candidate* chosen = quickest(device);
    if (chosen == nullptr || !start(*chosen->variant))
        return false;
    if (!device)
        memory::bringHome(call_);
    return true;
}

bool Invocation::runOverlapped(bool device) {
    const Variant& variant = *quickest(device)->variant;
    const double start = memory::now();
    if (!(device ? runOnDevice(variant, arguments_, call_, true) : runOnHost(variant, arguments_, call_)))
        return false;
    reason_ = "it runs beside independent calls of its chain";
    conclude(variant, start);
    return true;
}

/// Of a call that the host and the device share; 1 where that would not pay.
double Invocation::deviceShare(const Candidate& device) const {
    constexpr double kLeastGain = 2e-3;
    constexpr double kLeastOfHost = 0.15;
    const Settings& settings = Process::get().settings();
    const Candidate* host = quickest(false);
    if (host == nullptr || component_.narrow == nullptr || call_.extents[0] < 2 ||
        ((isForced() || weighsPower()) && !settings.split))
        return 1;
    const double there = device.option.estimate.seconds + device.option.once - device.startSeconds;
    const double here = host->option.estimate.seconds + host->option.once;
    const bool known = device.option.estimate.measured && host->option.estimate.measured;
    if (settings.split)
        return settings.deviceShare > 0 ? settings.deviceShare : known ? here / (here + there) : 0.5;
    // Operands that both parts need are moved whole, so only the device's own time is sure to shrink.
    const double computing =
        Catalogue::Access()->modelOf(component_.name, device.variant->name).estimate(component_, call_).seconds;
    const double share = (here - (there - computing)) / (here + computing);
    return known && share > 0 && share < 1 - kLeastOfHost && (1 - share) * computing > kLeastGain ? share : 1;
}

bool Invocation::attempt(const Candidate& chosen) {
    if (!start(*chosen.variant))
        return false;
    if (!chosen.onDevice()) {
        memory::bringHome(call_);
        return runOnHost(*chosen.variant, arguments_, call_);
    }
    const Candidate* host = quickest(false);
    if (const double share = deviceShare(chosen); share < 1 && start(*host->variant))
        return runSplit(chosen, *host, share);
    if (runOnDevice(*chosen.variant, arguments_, call_, false))
        return true;
    // Once a part has run there is no way back, so the host must be there to take any that the device will not.
    if (!tooLarge_ || component_.narrow == nullptr || host == nullptr || !start(*host->variant))
        return false;
    return runInParts(*chosen.variant, arguments_, call_);
}

bool Invocation::runSplit(const Candidate& device, const Candidate& host, double share) {
    const std::size_t units = call_.extents[0];
    const auto count = std::clamp<std::size_t>(std::llround(share * static_cast<double>(units)), 1, units - 1);
    const Part there(component_, arguments_, 0, 0, count);
    const Part here(component_, arguments_, 0, count, units - count);
    memory::bringHome(here.call);
    bool ranThere = false;
    std::thread helper =
        startHelperThread([&] { ranThere = runOnDevice(*device.variant, there.storage.data(), there.call, true); });
    const bool ranHere = runOnHost(*host.variant, here.storage.data(), here.call);
    if (helper.joinable())
        helper.join();
    if (!ranThere && !runInParts(*device.variant, there.storage.data(), there.call))
        finishOnHost(there.storage.data(), there.call);
    if (!ranHere && !runOnDevice(*device.variant, here.storage.data(), here.call, false))
        finishOnHost(here.storage.data(), here.call);
    return true;
}

/// For what the device has just refused. Where it was too large, it is halved in the way that shrinks it most. False
/// if none of it has run.
bool Invocation::runInParts(const Variant& variant, const void* arguments, const aira_call& call) {
    constexpr double kLeastShrinking = 0.95;
    std::optional<int> best;
    double least = kLeastShrinking * footprintOf(call);
    for (int extent = 0; extent < AIRA_MAX_EXTENTS && tooLarge_; ++extent) {
        if (call.extents[extent] < 2)
            continue;
        if (const double bytes = footprintOf(Part(component_, arguments, extent, 0, call.extents[extent] / 2).call);
            bytes < least) {
            least = bytes;
            best = extent;
        }
    }
    if (!best)
        return false;
    const auto run = [&](const Part& part) {
        return runOnDevice(variant, part.storage.data(), part.call, false) ||
               runInParts(variant, part.storage.data(), part.call);
    };
    const std::size_t half = call.extents[*best] / 2;
    if (!run(Part(component_, arguments, *best, 0, half)))
        return false;
    if (const Part rest(component_, arguments, *best, half, call.extents[*best] - half); !run(rest))
        finishOnHost(rest.storage.data(), rest.call);
    return true;
}

void Invocation::finishOnHost(const void* arguments, const aira_call& call) {
    memory::bringHome(call);
    if (runOnHost(*quickest(false)->variant, arguments, call))
        return;
    warn(std::string("stopping, because no variant of ") + component_.name + " will finish a call that was divided");
    std::abort();
}

bool Invocation::runOnHost(const Variant& variant, const void* arguments, const aira_call& call) {
    aira_context context{{}, nullptr, closure_};
    std::ranges::transform(call.operands, context.data,
                           [](const aira_operand& o) { return const_cast<void*>(o.data); });
    const Candidate* device = quickest(true);
    client::beginCpu(
        {quickest(false)->option.estimate.seconds, device != nullptr ? device->option.estimate.seconds : 0},
        {Process::get().cores(), false});
    const double start = memory::now();
    const bool ran = variant.run(arguments, &context) == 0;
    memory::finishLaunches(); // It may have launched kernels.
    const double seconds = memory::now() - start;
    client::endCpu();
    client::restAfter(seconds);
    if (ran) {
        usedHost_ = true;
        record(variant, call, seconds);
    }
    return ran;
}

bool Invocation::runOnDevice(const Variant& variant, const void* arguments, const aira_call& call, bool alongside) {
    constexpr double kTellingBytes = 8 << 20;
    // The variant runs under the memory lock, and the program's own copy may be on a resident page.
    std::vector<std::max_align_t> copy(component_.argument_bytes / sizeof(std::max_align_t) + 1);
    std::memcpy(copy.data(), arguments, component_.argument_bytes);
    const auto run = variant.run;
    const memory::Traffic traffic = trafficOf(call);
    const Candidate* host = quickest(false);
    const client::Device device = Process::get().clientDevice();
    const auto bytes = static_cast<std::uint64_t>(footprintOf(call));
    client::beginDevice(device, {host != nullptr ? host->option.estimate.seconds : 0,
                                 quickest(true)->option.estimate.seconds, bytes, bytes});
    const memory::LaunchResult result =
        memory::launch(call, [&](const aira_context& context) { return run(copy.data(), &context); }, alongside);
    client::endDevice(device);
    client::restAfter(result.kernelSeconds);
    reason_ = result.reason;
    tooLarge_ = result.tooLarge;
    if (result.outcome != memory::LaunchOutcome::Done)
        return false;
    usedDevice_ = true;
    transferSeconds_ += result.transferSeconds;
    record(variant, call, result.kernelSeconds);
    if (const auto moved = static_cast<double>(traffic.toDevice + traffic.everyLaunch); moved > kTellingBytes) {
        const Catalogue::Access catalogue;
        catalogue->bytesPerSecond = std::lerp(catalogue->bytesPerSecond, moved / result.transferSeconds, 0.25);
    }
    return true;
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
