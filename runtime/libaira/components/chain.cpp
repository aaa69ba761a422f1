#include "components/chain.hpp"

#include "components/catalogue.hpp"
#include "components/chain_plan.hpp"
#include "components/goals.hpp"
#include "components/invocation.hpp"
#include "device/helper_thread.hpp"
#include "dispatch/process.hpp"
#include "memory/guest.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace aira::components {
namespace {

using Sides = std::vector<std::optional<bool>>; ///< Whether each call runs on the device, where that is decided.

/// Empty where a side has yet to be measured; the calls then choose one by one, which measures it.
std::vector<bool> planSides(std::span<const aira_step> steps) {
    std::map<const void*, std::size_t> numbers;
    std::vector<ChainArray> arrays;
    std::vector<ChainCall> calls;
    double startSeconds = 0;
    const double bytesPerSecond = Catalogue::Access()->bytesPerSecond;
    for (const aira_step& step : steps) {
        const Invocation invocation(*step.component, step.arguments);
        const Invocation::Side host = invocation.side(false);
        const Invocation::Side device = invocation.side(true);
        if (!host.known || !device.known)
            return {};
        startSeconds = std::max(startSeconds, device.startSeconds);
        ChainCall& call = calls.emplace_back(ChainCall{{}, host.seconds, device.seconds});
        for (const aira_operand& operand : invocation.call().operands) {
            const memory::Traffic traffic = memory::traffic(operand);
            const std::size_t bytes = memory::spanOf(operand);
            // One that is copied at every call is in the device's time already.
            if (2 * traffic.everyLaunch >= bytes)
                continue;
            const auto [number, isNew] = numbers.try_emplace(operand.data, arrays.size());
            if (isNew)
                arrays.push_back({static_cast<double>(bytes) / bytesPerSecond,
                                  Overheads::returnSeconds(static_cast<double>(bytes)), 2 * traffic.toHost < bytes,
                                  2 * traffic.toDevice < bytes});
            call.uses.push_back({number->second, operand.mode != AIRA_READS});
        }
    }
    return planChain(arrays, calls, startSeconds);
}

/// How many of the first calls are independent: none writes what another reads or writes, or its arguments.
std::size_t countIndependent(std::span<const aira_step> steps) {
    constexpr std::size_t kMostAtOnce = 64;
    struct Access {
        std::uintptr_t begin;
        std::size_t bytes;
        bool writes;
    };
    std::vector<Access> accesses;
    std::size_t count = 0;
    for (; count < std::min(steps.size(), kMostAtOnce); ++count) {
        const std::size_t earlier = accesses.size();
        const auto admit = [&](const void* data, std::size_t bytes, bool writes) {
            const auto begin = reinterpret_cast<std::uintptr_t>(data);
            accesses.push_back({begin, bytes, writes});
            return std::ranges::none_of(std::span(accesses).first(earlier), [&](const Access& other) {
                return (writes || other.writes) && begin < other.begin + other.bytes && other.begin < begin + bytes;
            });
        };
        const auto [component, arguments] = steps[count];
        if (!admit(arguments, component->argument_bytes, false))
            break;
        aira_call call{};
        component->describe(arguments, &call);
        if (!std::ranges::all_of(call.operands, [&](const aira_operand& operand) {
                return admit(operand.data, memory::spanOf(operand), operand.mode != AIRA_READS);
            }))
            break;
    }
    return count;
}

/// For a forced split: calls go to the sides in turn, as far as they have variants there.
std::vector<bool> sidesInTurn(const std::deque<Invocation>& calls) {
    std::vector<bool> sides(calls.size());
    for (std::size_t i = 0; i < calls.size(); ++i)
        sides[i] = std::isinf(calls[i].side(false).seconds) || (i % 2 == 0 && !std::isinf(calls[i].side(true).seconds));
    return sides;
}

/// The sides on which independent calls should run at once; empty if they should not.
std::vector<bool> sidesAtOnce(const std::deque<Invocation>& calls, const Sides& planned) {
    // A call that leaves its planned side may have to take its data back there.
    const auto cost = [](const Invocation::Side& side, bool isPlanned) {
        return side.seconds + (isPlanned ? side.moveSeconds : side.startSeconds + 2 * side.moveSeconds);
    };
    std::vector<IndependentCall> costs;
    for (std::size_t i = 0; i < calls.size(); ++i) {
        const bool onDevice = planned[i].value_or(false);
        costs.push_back({cost(calls[i].side(false), !onDevice), cost(calls[i].side(true), onDevice), onDevice});
    }
    return planOverlap(costs);
}

/// Runs the device's calls on a helper and the host's here. Returns which ran.
std::vector<char> runAtOnce(std::deque<Invocation>& calls, const std::vector<bool>& onDevice) {
    std::vector<char> ran(calls.size(), 0);
    for (std::size_t i = 0; i < onDevice.size(); ++i)
        if (!calls[i].prepareToOverlap(onDevice[i]))
            return ran;
    const auto runSide = [&](bool device) {
        for (std::size_t i = 0; i < onDevice.size(); ++i)
            if (onDevice[i] == device)
                ran[i] = calls[i].runOverlapped(device) ? 1 : 0;
    };
    std::thread helper = onDevice.empty() ? std::thread() : startHelperThread([&] { runSide(true); });
    if (helper.joinable()) {
        runSide(false);
        helper.join();
    }
    return ran;
}

/// For each of some independent calls, whether it has run.
std::vector<char> overlap(std::span<const aira_step> steps, const Sides& planned) {
    memory::finishLaunches();
    std::deque<Invocation> calls;
    for (const aira_step& step : steps)
        calls.emplace_back(*step.component, step.arguments);
    return runAtOnce(calls, Process::get().settings().split ? sidesInTurn(calls) : sidesAtOnce(calls, planned));
}

} // namespace

bool runChain(std::span<const aira_step> steps) {
    const Process& process = Process::get();
    const std::vector<bool> plan = steps.size() > 1 ? planSides(steps) : std::vector<bool>();
    // What one chain cannot pay for, its repeats may, and the calls' own choices find that out.
    const bool usesDevice = std::ranges::count(plan, true) > 0;
    const bool mayOverlap = process.mayHaveDevice() &&
                            (process.settings().split ||
                             (process.settings().device == DeviceChoice::Auto && !plan.empty() && !weighsPower()));
    for (std::size_t first = 0; first < steps.size();) {
        const auto group = steps.subspan(first, mayOverlap ? countIndependent(steps.subspan(first)) : 1);
        Sides planned(group.size());
        if (usesDevice)
            std::copy_n(plan.begin() + static_cast<std::ptrdiff_t>(first), group.size(), planned.begin());
        const std::vector<char> ran = group.size() > 1 ? overlap(group, planned) : std::vector<char>{0};
        for (std::size_t i = 0; i < group.size(); ++i)
            if (ran[i] == 0 && !Invocation(*group[i].component, group[i].arguments).run(planned[i]))
                return false;
        first += group.size();
    }
    return true;
}

} // namespace aira::components
