#pragma once

#include "protocol/lease.hpp"

namespace aira::client {

/// Keeps the workers of the calling thread's next team of `threads` on `cpus`, which share a cache or a memory node.
/// All zero lets them go again. `placement` narrows that to as many CPUs as threads. Cheap when nothing changes.
///
/// The calling thread is left alone, because omp_get_num_procs() and child processes would see its mask. So is any
/// worker that the program or OMP_PROC_BIND has placed, and every worker of libomp, which manages affinity itself.
void pinWorkers(const protocol::CpuMask& cpus, int threads, protocol::Placement placement = protocol::Placement::Free);

/// Moves each thread of the calling thread's next team to a CPU of its own, now and then, and leaves their masks as
/// they were. With no CPU idle, Linux puts some on the same one, and takes long to part them.
void spreadTeam(int threads, std::chrono::nanoseconds now);

/// Moves those threads of the calling thread's next team that share a CPU with another of it, and leaves their masks as
/// they were. Two that spin on one CPU take a tick of the scheduler over every barrier, and Linux can leave them there
/// for a tenth of a second. This takes a few microseconds if none does, and at most 2% of a long run.
void partTeam(int threads);

/// The CPUs that the calling thread's workers were last kept off, if that was for a team of `threads`; else all zero.
protocol::CpuMask cpusBeside(int threads);

} // namespace aira::client
