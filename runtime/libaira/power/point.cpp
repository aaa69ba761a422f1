#include "power/point.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace aira::power {
namespace {

using Kind = Limit::Kind;

constexpr double kAboveIdle = 1.02; // Nearer to it, the rests would have no end.
constexpr double kRounding = 1 + 1e-9;
constexpr double kForMeeting = 1.25; // Keeping a limit is clearly better than missing it by a hair.

double valueOf(const Limit& limit, const Point& point) {
    const double watts = point.watts.on(limit.rail);
    return limit.kind == Kind::Seconds ? point.seconds : limit.kind == Kind::Watts ? watts : watts * point.seconds;
}

/// 1 if the limit is kept.
double excessOver(const Limit& limit, const Point& point) {
    const double ratio = valueOf(limit, point) / limit.bound;
    return ratio > kRounding ? kForMeeting * ratio : 1;
}

/// Each objective is, or is a power of, seconds × watts to this power.
double exponentOf(Objective objective) {
    constexpr std::array kExponents{0.0, 1.0, 0.5, 2.0};
    return kExponents.at(static_cast<std::size_t>(objective));
}

} // namespace

bool Judge::restsFor(const Limit& limit) const {
    return limit.kind == Kind::Watts && limit.bound > kAboveIdle * idle_.on(limit.rail);
}

double Judge::longestRest(const Limit& limit, double seconds) const {
    double longest = HUGE_VAL;
    for (auto higher = goal_.limits.begin(); higher != goal_.limits.end() && *higher != limit; ++higher) {
        if (higher->kind == Kind::Seconds)
            longest = std::min(longest, std::max(higher->bound - seconds, 0.0));
    }
    return longest;
}

Point Judge::withRest(const Point& point) const {
    double rest = 0;
    for (const Limit& limit : goal_.limits) {
        if (!restsFor(limit))
            continue;
        const double surplus = point.seconds * (point.watts.on(limit.rail) - limit.bound);
        rest =
            std::max(rest, std::min(surplus / (limit.bound - idle_.on(limit.rail)), longestRest(limit, point.seconds)));
    }
    const double idleShare = rest > 0 ? rest / (point.seconds + rest) : 0;
    return {point.seconds + rest,
            {std::lerp(point.watts.cpu, idle_.cpu, idleShare), std::lerp(point.watts.gpu, idle_.gpu, idleShare)}};
}

double Judge::advantage(const Point& a, const Point& b) const {
    const Point first = withRest(a);
    const Point second = withRest(b);
    for (const Limit& limit : goal_.limits) {
        if (const double ratio = excessOver(limit, second) / excessOver(limit, first);
            ratio > kRounding || ratio < 1 / kRounding)
            return ratio;
    }
    return second.seconds / first.seconds *
           std::pow(second.watts.on(Rail::Both) / first.watts.on(Rail::Both), exponentOf(goal_.objective));
}

std::optional<std::string> Judge::miss(const Point& point) const {
    constexpr std::array kUnits{" s a call", " J a call", " W"};
    const Point rested = withRest(point);
    for (const Limit& limit : goal_.limits) {
        if (excessOver(limit, rested) == 1)
            continue;
        std::array<char, 32> digits{};
        char* end =
            std::to_chars(digits.begin(), digits.end(), valueOf(limit, rested), std::chars_format::general, 3).ptr;
        return std::string(digits.data(), end) + kUnits.at(static_cast<std::size_t>(limit.kind));
    }
    return std::nullopt;
}

} // namespace aira::power
