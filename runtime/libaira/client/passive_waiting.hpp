/// Switches a running program between spinning and sleeping at its barriers.
///
/// On a machine with more threads than cores, a thread that spins at a barrier burns the core that the thread it waits
/// for needs; mixes of programs run ten times slower. On an idle machine spinning is the faster. So the choice must
/// follow the load, yet OMP_WAIT_POLICY is read once, before main().
///
/// libomp has kmp_set_blocktime. libgomp has no such call, but it documents (under GOMP_SPINCOUNT) that it spins only
/// briefly while it has more threads than there are CPUs. So a thread of ours runs one empty region with a team as
/// large as the machine, and then sleeps. That team is *ballast*: it never runs again, but it counts. When our thread
/// ends, its team ends with it, and the program spins as before.
#pragma once

#include <chrono>

namespace aira::client {

/// With libomp it affects the teams of the calling thread, and with libgomp all. Cheap when nothing changes.
void setPassiveWaiting(bool passive, std::chrono::nanoseconds now);

/// In the child of a fork, where the ballast's threads do not exist.
void forgetPassiveWaiting();

} // namespace aira::client
