// The entry points of pragmas.h. Every marked function and region is one and the same kind of component, whose
// arguments describe themselves.

#include "components/catalogue.hpp"
#include "components/invocation.hpp"
#include "dispatch/warning.hpp"

#include <aira/pragmas.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <utility>

namespace aira::components {
namespace {

/// Set while a part of a divided call is on its way back into the marked function, which must then just run.
constinit thread_local bool reentering = false;

void describeMarked(const void* arguments, aira_call* call) {
    const auto& marked = *static_cast<const aira_marked_call*>(arguments);
    aira_operand* operand = call->operands;
    double elements = 0;
    for (const aira_argument& argument : marked.aira_arguments) {
        if (argument.aira_access == 0) {
            if (argument.aira_divided != 0)
                call->extents[0] = std::max(argument.aira_integer, 0L);
            continue;
        }
        const double count =
            static_cast<double>(std::max(argument.aira_rows, 0L)) * std::max(argument.aira_row_length, 0.0);
        const auto length = static_cast<std::size_t>(count);
        *operand++ = {argument.aira_pointer, argument.aira_access, argument.aira_element, length, 1, length, AIRA_FULL};
        elements += count;
    }
    call->work = marked.aira_work < 0 ? elements : marked.aira_work;
    std::ranges::copy(marked.aira_properties, call->properties);
}

void narrowMarked(void* arguments, int /*extent*/, std::size_t first, std::size_t count) {
    auto& marked = *static_cast<aira_marked_call*>(arguments);
    for (aira_argument& argument : marked.aira_arguments) {
        if (argument.aira_divided == 0)
            continue;
        if (argument.aira_access == 0) {
            marked.aira_work *= static_cast<double>(count) / static_cast<double>(argument.aira_integer);
            argument.aira_integer = static_cast<long>(count);
        } else if (argument.aira_pointer != nullptr) {
            const auto rowBytes =
                static_cast<std::size_t>(std::max(argument.aira_row_length, 0.0)) * argument.aira_element;
            argument.aira_pointer = static_cast<std::byte*>(argument.aira_pointer) + first * rowBytes;
            argument.aira_rows = static_cast<long>(count);
        }
    }
}

int reenter(const void* arguments, const aira_context* context) {
    reentering = true;
    return static_cast<const aira_marked_call*>(arguments)->aira_run(arguments, context);
}

/// A variant whose parameters differ from the component's belongs to another, which nobody meant.
void warnOfNamesakes(const aira_marked_call& call) {
    for (const std::string& other : Catalogue::Access()->newNamesakesOf(call.aira_component))
        warn("the variants of " + other + " are not used for " + call.aira_component + ", whose types differ");
}

struct MarkedInvocation {
    explicit MarkedInvocation(const aira_marked_call& call)
        : component{AIRA_COMPONENT_VERSION,
                    call.aira_component,
                    sizeof call,
                    describeMarked,
                    call.aira_run != nullptr ? narrowMarked : nullptr,
                    AIRA_NEAREST,
                    nullptr},
          written{AIRA_COMPONENT_VERSION, call.aira_component, "as-written", AIRA_CPU, reenter, nullptr, 0, nullptr, 0},
          invocation(component, &call, call.aira_name, &written) {
        invocation.leaveToCaller(written);
    }

    aira_component component;
    aira_component_variant written;
    Invocation invocation;
};

} // namespace
} // namespace aira::components

int aira_marked_begin(aira_marked_call* call) {
    using namespace aira::components;
    if (std::exchange(reentering, false) || call->aira_version != AIRA_COMPONENT_VERSION)
        return 0;
    const int savedErrno = errno;
    auto marked = std::make_unique<MarkedInvocation>(*call);
    warnOfNamesakes(*call);
    const bool ran = marked->invocation.run();
    if (!ran)
        call->aira_state = marked.release();
    errno = savedErrno;
    return ran ? 1 : 0;
}

void aira_marked_end(aira_marked_call* call) {
    using aira::components::MarkedInvocation;
    const int savedErrno = errno;
    std::unique_ptr<MarkedInvocation>(static_cast<MarkedInvocation*>(std::exchange(call->aira_state, nullptr)))
        ->invocation.callerHasRun();
    errno = savedErrno;
}
