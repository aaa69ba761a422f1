// Runs the variant that an Invocation has chosen: whole, split between the sides, or in parts that fit the device.

#include "client/rest.hpp"
#include "components/catalogue.hpp"
#include "components/goals.hpp"
#include "components/invocation.hpp"
#include "device/helper_thread.hpp"
#include "dispatch/process.hpp"
#include "dispatch/warning.hpp"
#include "memory/guest.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace aira::components {
namespace {

double footprintOf(const aira_call& call) {
    double bytes = 0;
    for (const aira_operand& operand : call.operands)
        bytes += static_cast<double>(memory::spanOf(operand));
    return bytes;
}

} // namespace

aira_context contextOnHost(const aira_call& call, void* closure) {
    aira_context context{{}, nullptr, closure};
    std::ranges::transform(call.operands, context.data,
                           [](const aira_operand& o) { return const_cast<void*>(o.data); });
    return context;
}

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
            if (!*started && process.settings().forcesDevice())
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
        ((settings.forcesDevice() || weighsPower()) && !settings.split))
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
    const aira_context context = contextOnHost(call, closure_);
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
    const memory::CallTraffic traffic = memory::traffic(call);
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
    const auto moved = static_cast<double>(traffic.toDevice + traffic.everyLaunch);
    const Catalogue::Access catalogue;
    catalogue->recordOf(component_.name).overheads.copied(moved, result.transferSeconds);
    if (moved > kTellingBytes)
        catalogue->bytesPerSecond = std::lerp(catalogue->bytesPerSecond, moved / result.transferSeconds, 0.25);
    return true;
}

} // namespace aira::components
