#include "dispatch/placement/explanation.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace aira::placement {
namespace {

using Why = Decision::Why;

std::string verdict(const Decision& decision) {
    const std::string savings = duration(decision.savings);
    const std::string cost = duration(decision.cost);
    switch (decision.why) {
    case Why::NoGpu:
        return "the GPU is not available";
    case Why::TooSmall:
        return "too little work so far to consider the GPU";
    case Why::CpuFaster:
        return "the CPU is faster";
    case Why::NotPaidYet:
        return "savings of " + savings + " do not yet pay the " + cost + " of going to the GPU";
    case Why::GpuStarting:
        return "the GPU is starting, after savings of " + savings;
    case Why::Retreat:
        return "the GPU has fallen " + duration(-decision.savings) + " behind, transfers included";
    case Why::CpuTrial:
        return "the CPU has yet to be measured";
    case Why::Measuring:
        return "a part of it is measured first";
    case Why::PaysAlone:
        return "this launch alone saves " + savings + ", and going to the GPU costs " + cost;
    case Why::Paid:
        return "savings of " + savings + " pay the " + cost + " of going to the GPU";
    default:
        return "its data is on the GPU";
    }
}

} // namespace

std::string duration(double seconds) {
    const double size = std::abs(seconds);
    const auto [factor, unit] = size >= 1      ? std::pair(1.0, " s")
                                : size >= 1e-3 ? std::pair(1e3, " ms")
                                               : std::pair(1e6, " us");
    std::array<char, 32> digits{};
    const int decimals = size * factor < 10 ? 1 : 0;
    char* end = std::to_chars(digits.begin(), digits.end(), seconds * factor, std::chars_format::fixed, decimals).ptr;
    return std::string(digits.data(), end) + unit;
}

std::string explain(const Decision& decision, std::string_view model) {
    std::string text = verdict(decision);
    if (decision.gpuSeconds == 0)
        return text;
    const auto figure = [&](double seconds, bool measured) {
        return duration(seconds) + " (" + std::string(measured ? "measured" : model) + ")";
    };
    text += ": CPU " + figure(decision.cpuSeconds, decision.cpuMeasured) + ", GPU " +
            figure(decision.gpuSeconds, decision.gpuMeasured);
    if (decision.tollSeconds > 0)
        text += " plus " + duration(decision.tollSeconds) + " of transfers";
    return text;
}

} // namespace aira::placement
