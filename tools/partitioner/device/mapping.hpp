#pragma once

#include "device/variant.hpp"

namespace aira {

/// The variants of a kernel, best first: one that assumes that its arrays do not overlap and runs as many inner loops
/// in parallel as it can, and, unless that assumes nothing, one that runs an iteration a thread as it was written.
/// Before them may come one with tiles, for large launches.
std::vector<Variant> mapOntoThreads(Kernel& kernel);

} // namespace aira
