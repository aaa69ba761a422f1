/// Which of a kernel's CPU versions can be run.
#pragma once

#include "dispatch/registry.hpp"

namespace aira::tuning {

bool processorRuns(int version);

/// Whether this launch, with the calling thread's variables, deserves a version whose pointers are `restrict`: all that
/// it reaches must be known, and what it writes through one pointer must be reached through no other.
bool isUnaliased(const Binding& binding, const aira_loop& loop, int team);

} // namespace aira::tuning
