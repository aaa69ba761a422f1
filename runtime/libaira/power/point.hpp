/// How a goal ranks the ways to run a launch.
///
/// A limit on power is one on the average, so a way that draws too much can still meet it by resting after each launch.
/// Ways are therefore compared with the rest that each would need, and a fast one with pauses can beat a frugal one.
#pragma once

#include "power/goal.hpp"

#include <optional>

namespace aira::power {

/// Watts, or joules.
struct Draw {
    double cpu = 0;
    double gpu = 0;

    [[nodiscard]] double on(Rail rail) const { return (rail != Rail::Gpu ? cpu : 0) + (rail != Rail::Cpu ? gpu : 0); }
};

/// One way to run a launch, and what the whole machine draws meanwhile.
struct Point {
    double seconds = 0;
    Draw watts;
};

class Judge {
public:
    /// `idle` is what the machine draws during a rest.
    Judge(const Goal& goal, Draw idle) : goal_(goal), idle_(idle) {}

    [[nodiscard]] const Goal& goal() const { return goal_; }
    [[nodiscard]] Draw idle() const { return idle_; }

    /// Whether resting can bring the power down to this limit.
    [[nodiscard]] bool restsFor(const Limit& limit) const;
    /// The longest rest after a launch of `seconds` that the limits which outrank `limit` allow.
    [[nodiscard]] double longestRest(const Limit& limit, double seconds) const;

    /// How many times better `a` is than `b`.
    [[nodiscard]] double advantage(const Point& a, const Point& b) const;

    /// What it comes to, such as "210 W", in terms of the first limit that it misses.
    [[nodiscard]] std::optional<std::string> miss(const Point& point) const;

private:
    [[nodiscard]] Point withRest(const Point& point) const;

    const Goal& goal_;
    Draw idle_;
};

} // namespace aira::power
