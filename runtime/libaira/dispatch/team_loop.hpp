#pragma once

#include "dispatch/launch.hpp"
#include "dispatch/team.hpp"

#include <cstdint>

namespace aira {

/// One thread's part in a region that AIRA compiled.
struct Member {
    Team* team = nullptr;
    std::uint64_t loops = 0; ///< That it has taken to Team::join() or Team::passBy().
    int level = 0;           ///< omp_get_level() inside the region.
    int threadNumber = 0;
    int teamSize = 1;
};

/// How one thread goes on with a `for`.
struct TeamLoopOutcome {
    Team::Verdict verdict;
    bool met = false; ///< The whole team waited for thread 0's decision.
};

/// True if this thread may run a very short loop on the CPU at once, with no launch and no word to the team. It needs
/// no ProgramState.
bool passByLoop(Member& member, const aira_loop& loop);

/// Agrees with the rest of the team on a loop that may be able to offload, or has versions. Only thread 0 passes a
/// launch.
TeamLoopOutcome agreeOnLoop(Member& member, Binding& binding, const aira_loop& loop, Launch* launch,
                            Launch::Situation situation);

/// Waits for the whole team, for as long as it takes. Thread 0 must then release the others with dismissTeam().
void holdTeam(Member& member, const aira_loop& loop);
void dismissTeam(Member& member);

} // namespace aira
