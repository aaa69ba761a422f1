#include "dispatch/comparison.hpp"

#include "predictor/sealed_file.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace aira {
namespace {

using Bytes = std::span<const std::byte>;

template <class Scalar>
Scalar read(Bytes bytes, std::size_t offset) {
    Scalar value{};
    std::memcpy(&value, bytes.data() + offset, std::min(sizeof value, bytes.size() - offset));
    return value;
}

template <class Real>
constexpr double kTolerance = sizeof(Real) == sizeof(double) ? 1e-9 : 1e-3;

/// A sum that cancels to nearly nothing has the error of its terms, so errors are also judged against the size of the
/// values around. Only those that the launch wrote count: the rest may never have been initialised.
template <class Real>
double typicalMagnitude(const Outcomes& outcomes) {
    double logarithms = 0;
    std::size_t count = 0;
    for (std::size_t offset = 0; offset + sizeof(Real) <= outcomes.cpu.size(); offset += sizeof(Real)) {
        const Real value = read<Real>(outcomes.cpu, offset);
        if (std::isnormal(value) && value != read<Real>(outcomes.before, offset)) {
            logarithms += std::ilogb(value);
            ++count;
        }
    }
    return count > 0 ? std::exp2(logarithms / static_cast<double>(count)) : 0;
}

template <class Real>
bool areClose(const Outcomes& outcomes, std::size_t offset, double typical) {
    const double a = read<Real>(outcomes.device, offset);
    const double b = read<Real>(outcomes.cpu, offset);
    if (!std::isfinite(a) || !std::isfinite(b))
        return a == b || (std::isnan(a) && std::isnan(b));
    const double scale = std::max({std::abs(a), std::abs(b), typical});
    return std::abs(a - b) <= kTolerance<Real> * scale + std::numeric_limits<Real>::min();
}

/// Small integers read as subnormal numbers, and negative ones as NaNs.
template <class Real>
bool plausiblyClose(const Outcomes& outcomes, std::size_t offset) {
    offset -= offset % sizeof(Real);
    return offset + sizeof(Real) <= outcomes.cpu.size() && std::isnormal(read<Real>(outcomes.device, offset)) &&
           std::isnormal(read<Real>(outcomes.cpu, offset)) && areClose<Real>(outcomes, offset, 0);
}

std::string format(Bytes bytes, std::size_t offset, Element element) {
    switch (element) {
    case -8:
        return formatNumber(read<double>(bytes, offset));
    case -4:
        return formatNumber(read<float>(bytes, offset));
    case 1:
        return std::to_string(read<std::int8_t>(bytes, offset));
    case 2:
        return std::to_string(read<std::int16_t>(bytes, offset));
    case 8:
        return std::to_string(read<std::int64_t>(bytes, offset));
    default:
        return std::to_string(read<std::int32_t>(bytes, offset));
    }
}

} // namespace

std::optional<Difference> compare(const Outcomes& outcomes) {
    if (std::ranges::equal(outcomes.device, outcomes.cpu))
        return std::nullopt;

    const Element element = outcomes.element;
    const std::size_t step = element == 0 ? sizeof(float) : std::abs(element);
    const double typical = element == -8   ? typicalMagnitude<double>(outcomes)
                           : element == -4 ? typicalMagnitude<float>(outcomes)
                                           : 0;
    const auto differs = [&](std::size_t offset) {
        const std::size_t size = std::min(step, outcomes.cpu.size() - offset);
        const auto same = [&](Bytes other) { return std::memcmp(&outcomes.device[offset], &other[offset], size) == 0; };
        if (same(outcomes.cpu) || (outcomes.onlyChanged && same(outcomes.before)))
            return false;
        if (element == 0)
            return !plausiblyClose<double>(outcomes, offset) && !plausiblyClose<float>(outcomes, offset);
        if (element == -8)
            return !areClose<double>(outcomes, offset, typical);
        return element != -4 || !areClose<float>(outcomes, offset, typical);
    };

    std::optional<Difference> difference;
    for (std::size_t offset = 0; offset < outcomes.cpu.size(); offset += step) {
        if (!differs(offset))
            continue;
        if (!difference)
            difference = {offset, 0, format(outcomes.device, offset, element), format(outcomes.cpu, offset, element)};
        ++difference->count;
    }
    return difference;
}

} // namespace aira
