#pragma once

#include "aira/policy.hpp"

#include <map>

namespace aira::airad {

/// How `auto` divides the cores: max-min fairly between users, and then between each user's clients.
///
/// What one cannot use goes to the others: a small team leaves cores, and so does a program that is serial half of the
/// time. High-priority clients are served first. Foreign load is served like one more user, so that it is neither
/// ignored nor allowed to push clients off the machine. Shares are rounded up, because a core that two sleeping
/// threads take turns on loses less than one that stands idle.
///
/// A client that is starting its GPU gets only what is left. What it does meanwhile, the GPU would do in a moment, and
/// the cores would be better spent on a program that can then do without a start.
class CoreShares {
public:
    CoreShares() = default;
    explicit CoreShares(const Situation& situation);

    /// At least 1. For a client that is not on the CPU, an estimate of what it would get.
    [[nodiscard]] int threads(const Situation& situation, const Client& client) const;

private:
    /// The threads that a client may have if it wants that many.
    double highPriorityLevel_ = 0;
    std::map<std::uint32_t, double> userLevels_;
    double startingLevel_ = 0;
    int starting_ = 0; ///< Clients on the CPU that are starting their GPU.
    double regularCores_ = 0;
    std::map<std::uint64_t, int> confinedTogether_;
};

} // namespace aira::airad
