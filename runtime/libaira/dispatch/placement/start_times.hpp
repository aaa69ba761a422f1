/// How long this machine's GPU takes to start: a fifth of a second with one GPU, and seconds with eight that are idle.
#pragma once

#include "dispatch/placement/history.hpp"

#include <vector>

namespace aira::placement {

/// Times of day are in seconds since 1970.
class StartTimes {
public:
    static constexpr double kUsualSeconds = 0.21;

    static tl::expected<StartTimes, std::string> load(const History& history);
    [[nodiscard]] History::Status save(const History& history) const;

    void add(double seconds, double timeOfDay);
    /// It takes two slow starts to raise this. They are forgotten after a while, since no program that they keep on
    /// the CPU would ever find a faster one.
    [[nodiscard]] double expected(double timeOfDay) const;

private:
    struct Start {
        double seconds = 0;
        double timeOfDay = 0;
    };

    std::vector<Start> starts_; ///< The last few, oldest first.
};

} // namespace aira::placement
