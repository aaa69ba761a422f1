#pragma once

#include "client/client.hpp"

#include <chrono>

namespace aira::client {

/// Decides how closely a team follows its grant.
///
/// libgomp ends the threads that a smaller team does not need and creates them again for a larger one. That takes a
/// millisecond or two, which can be a hundred times the region, and it loses their `threadprivate` data. A team of one
/// is free: it leaves the other threads alone.
class TeamSizer {
public:
    /// Says whether threads hold data that must outlive a region. Asked only when a team is about to shrink.
    using ThreadsHoldData = bool (*)();

    explicit TeamSizer(ThreadsHoldData threadsHoldData) : threadsHoldData_(threadsHoldData) {}

    /// A launch that is `lengthy` does not notice the cost of resizing.
    int choose(Team team, int granted, bool lengthy, std::chrono::nanoseconds now);

private:
    int use(int threads, Team team, std::chrono::nanoseconds now);

    ThreadsHoldData threadsHoldData_;
    int pool_ = 0;      ///< The latest team of more than one,
    int poolAsked_ = 0; ///< and what the program had asked for then.
    int fixedTeam_ = 0;
    std::chrono::nanoseconds fixedUntil_{};
    std::chrono::nanoseconds settledAt_{};
};

} // namespace aira::client
