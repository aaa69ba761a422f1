// The functions of component.h. They leave the floating-point state alone, since the variants that they call on the
// host must see the program's.

#include "components/catalogue.hpp"
#include "components/chain.hpp"
#include "components/invocation.hpp"
#include "dispatch/warning.hpp"
#include "memory/memory.hpp"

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

/// The call that this thread last left to a library, and how many more like it go there unasked.
struct Habit {
    const aira_component* component = nullptr;
    double work = 0;
    int calls = 0;
};
constinit thread_local Habit habit;

bool runByHabit(const aira_component& component, const void* arguments, const aira_component_variant& own,
                void* closure) {
    if (habit.component != &component || habit.calls == 0 || memory::anythingResident())
        return false;
    aira_call call{};
    component.describe(arguments, &call);
    if (call.work != habit.work)
        return false;
    --habit.calls;
    const aira_context context = contextOnHost(call, closure);
    return own.run(arguments, &context) == 0;
}

bool runCall(const aira_component& component, const void* arguments, const char* function,
             const aira_component_variant* own, void* closure) {
    if (own != nullptr && runByHabit(component, arguments, *own, closure))
        return true;
    Invocation invocation(component, arguments, function, own, closure);
    const bool ran = invocation.run();
    if (own != nullptr)
        habit = {&component, invocation.call().work, invocation.settleOn(*own)};
    return ran;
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
    const bool ran = isUsable(component) && runCall(*component, arguments, function, own, closure);
    errno = savedErrno;
    return ran ? 0 : -1;
}

int aira_call_chain(const aira_step* steps, size_t count) {
    const std::span chain(steps, count);
    if (!std::ranges::all_of(chain, isUsable, &aira_step::component))
        return -1;
    return runChain(chain) ? 0 : -1;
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
