/// Components for C++: a struct of arguments describes its own calls, and variants are functions of it.
///
///     struct Scale {
///         static constexpr const char* kName = "scale";
///         double* x;
///         std::size_t n;
///         void describe(aira_call& call) const { call.operands[0] = aira::operand(x, n, AIRA_UPDATES); call.work = n;
///         }
///     };
///     void serially(const Scale& scale, const aira_context& context);
///     AIRA_VARIANT(scale, serial, AIRA_CPU, aira::run<Scale, serially>);
///
///     aira::call(Scale{x, n});
#ifndef AIRA_COMPONENT_HPP
#define AIRA_COMPONENT_HPP

#include <aira/component.h>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace aira {

template <class Element>
aira_operand operand(const Element* data, std::size_t count, aira_mode mode) {
    return {data, mode, sizeof(Element), count, 1, count, AIRA_FULL};
}

/// A variant's `run`, from a function that neither declines nor throws.
template <class Arguments, void (*Function)(const Arguments&, const aira_context&)>
int run(const void* arguments, const aira_context* context) noexcept {
    Function(*static_cast<const Arguments*>(arguments), *context);
    return 0;
}

/// A variant's `suits`.
template <class Arguments, bool (*Condition)(const Arguments&)>
int suits(const void* arguments) noexcept {
    return Condition(*static_cast<const Arguments*>(arguments)) ? 1 : 0;
}

namespace detail {

template <class Arguments, class = decltype(&Arguments::narrow)>
auto narrowing(int /*preferred*/) {
    return +[](void* arguments, int extent, std::size_t first, std::size_t count) {
        static_cast<Arguments*>(arguments)->narrow(extent, first, count);
    };
}

template <class Arguments>
std::nullptr_t narrowing(long /*otherwise*/) {
    return nullptr;
}

} // namespace detail

/// It can be divided if the struct has `void narrow(int extent, std::size_t first, std::size_t count)`.
template <class Arguments>
const aira_component& componentOf() {
    static_assert(std::is_trivially_copyable<Arguments>::value, "Arguments are copied as bytes");
    static const aira_component component{
        AIRA_COMPONENT_VERSION,
        Arguments::kName,
        sizeof(Arguments),
        [](const void* arguments, aira_call* call) { static_cast<const Arguments*>(arguments)->describe(*call); },
        detail::narrowing<Arguments>(0),
        AIRA_NEAREST,
        nullptr};
    return component;
}

/// One call, or a chain of them. Throws if no variant would take one.
template <class... Arguments>
void call(const Arguments&... arguments) {
    const aira_step steps[] = {{&componentOf<Arguments>(), &arguments}...};
    if (aira_call_chain(steps, sizeof...(Arguments)) != 0)
        throw std::runtime_error(std::string("no variant suits a call in the chain from ") + steps[0].component->name);
}

} // namespace aira

#endif
