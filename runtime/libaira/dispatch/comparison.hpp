#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace aira {

/// What an array holds: its scalars' size in bytes, negated for floating point; 0 if they are mixed or unknown.
using Element = std::int32_t;

/// The same bytes before a launch, after it on a device, and after it on the CPU.
struct Outcomes {
    std::span<const std::byte> before;
    std::span<const std::byte> device;
    std::span<const std::byte> cpu;
    Element element = 0;
    /// Compare only what the device changed, since the rest may belong to something else.
    bool onlyChanged = false;
};

struct Difference {
    std::size_t offset = 0; ///< Of the first element that differs.
    std::size_t count = 0;  ///< Of all that do.
    std::string device;     ///< The first one's values, as text.
    std::string cpu;
};

/// Integers must be equal. Floating-point numbers may differ as reordered sums and another libm make them differ.
/// Where the element is unknown, a word may differ if that is plausible for a `float` or a `double` there.
std::optional<Difference> compare(const Outcomes& outcomes);

} // namespace aira
