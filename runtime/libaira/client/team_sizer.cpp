#include "client/team_sizer.hpp"

#include <algorithm>

namespace aira::client {
namespace {

using namespace std::chrono_literals;

/// Keeps resizing to a few percent of the time, however often the grant changes.
constexpr auto kBetweenResizes = 50ms;

/// After a team that cannot shrink, another is expected for this long.
constexpr auto kFixedTeamMemory = 250ms;

} // namespace

int TeamSizer::choose(Team team, int granted, bool lengthy, std::chrono::nanoseconds now) {
    if (team.threads <= 1)
        return 1;
    if (!team.shrinkable) {
        fixedTeam_ = team.threads;
        fixedUntil_ = now + kFixedTeamMemory;
        return use(team.threads, team, now);
    }

    const int wanted = std::min(granted, team.threads);
    if (wanted <= 1)
        return 1;
    if (wanted < team.threads && threadsHoldData_())
        return use(team.threads, team, now);
    if (!lengthy && now < fixedUntil_ && fixedTeam_ == team.threads)
        return use(team.threads, team, now);
    if (!lengthy && now < settledAt_ && poolAsked_ == team.threads)
        return pool_;
    return use(wanted, team, now);
}

int TeamSizer::use(int threads, Team team, std::chrono::nanoseconds now) {
    if (threads != pool_)
        settledAt_ = now + kBetweenResizes;
    pool_ = threads;
    poolAsked_ = team.threads;
    return threads;
}

} // namespace aira::client
