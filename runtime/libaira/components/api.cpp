// The functions of component.h. They leave the floating-point state alone, since the variants that they call on the
// host must see the program's.

#include "components/catalogue.hpp"
#include "components/chain.hpp"
#include "components/invocation.hpp"
#include "dispatch/warning.hpp"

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
