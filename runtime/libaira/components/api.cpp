// The functions of component.h. They leave the floating-point state alone, since the variants that they call on the
// host must see the program's.

#include "components/catalogue.hpp"
#include "components/chain_plan.hpp"
#include "components/invocation.hpp"
#include "dispatch/warning.hpp"
#include "memory/guest.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>

namespace aira::components {
namespace {

bool isUsable(const aira_component* component) {
    const bool usable = component != nullptr && component->version == AIRA_COMPONENT_VERSION &&
                        component->name != nullptr && component->describe != nullptr;
    if (!usable)
        warn("a component is null, of another version, or lacks its name or `describe`");
    return usable;
}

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
                arrays.push_back({static_cast<double>(bytes) / bytesPerSecond, 2 * traffic.toHost < bytes,
                                  2 * traffic.toDevice < bytes});
            call.uses.push_back({number->second, operand.mode != AIRA_READS});
        }
    }
    return planChain(arrays, calls, startSeconds);
}

[[gnu::destructor]] void saveAtExit() {
    Catalogue::save();
}

} // namespace
} // namespace aira::components

using namespace aira::components;

void aira_variant_add(const aira_component_variant* variant) {
    if (variant == nullptr || variant->version != AIRA_COMPONENT_VERSION || variant->component == nullptr ||
        variant->name == nullptr || variant->run == nullptr)
        aira::warn("a variant is null, of another version, or lacks its component, name or `run`");
    else
        Catalogue::Access()->add(*variant);
}

void aira_variant_remove(const aira_component_variant* variant) {
    if (variant != nullptr)
        Catalogue::Access()->remove(*variant);
}

int aira_call_component(const aira_component* component, const void* arguments) {
    return aira_call_library(component, arguments, nullptr, nullptr, nullptr);
}

int aira_call_library(const aira_component* component, const void* arguments, const char* function,
                      const aira_component_variant* own, void* closure) {
    const int savedErrno = errno;
    const bool ran = isUsable(component) && Invocation(*component, arguments, function, own, closure).run();
    errno = savedErrno;
    return ran ? 0 : -1;
}

int aira_call_chain(const aira_step* steps, size_t count) {
    const std::span chain(steps, count);
    if (!std::ranges::all_of(chain, isUsable, &aira_step::component))
        return -1;
    const std::vector<bool> sides = count > 1 ? planSides(chain) : std::vector<bool>();
    for (std::size_t i = 0; i < count; ++i) {
        if (!Invocation(*chain[i].component, chain[i].arguments)
                 .run(sides.empty() ? std::nullopt : std::optional<bool>(sides[i])))
            return -1;
    }
    return 0;
}

int aira_train(const aira_component* component, const void* arguments) {
    return isUsable(component) ? Invocation(*component, arguments).train() : 0;
}

void aira_model_record(const aira_component* component, const char* variant, const aira_sample* sample) {
    if (!isUsable(component) || variant == nullptr || sample == nullptr)
        return;
    const aira_sample copy = *sample;
    const Catalogue::Access catalogue;
    catalogue->modelOf(component->name, variant).record(copy, component->lookup);
    catalogue->recordOf(component->name).secondsRun = HUGE_VAL;
}

double aira_model_predict(const aira_component* component, const char* variant, const void* arguments) {
    if (!isUsable(component) || variant == nullptr)
        return 0;
    aira_call call{};
    component->describe(arguments, &call);
    return Catalogue::Access()->modelOf(component->name, variant).estimate(*component, call).seconds;
}
