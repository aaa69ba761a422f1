#pragma once

#include <vector>

namespace aira {

/// The GPUs to assemble code for when the user names none: those of this machine, or else Hopper's.
///
/// Each costs a run of ptxas at every link. A GPU that is left out has its driver assemble the PTX, once.
std::vector<int> defaultArchitectures();

} // namespace aira
