#pragma once

#include "device/kernel.hpp"

namespace aira {

/// A condition under which the groups of AIRA_VARIANT_DISJOINT are apart although their ranges overlap, because they
/// are different blocks of one matrix. kUnknown for a kernel that shows no sign of working on such blocks.
Expression interleavingCondition(Kernel& kernel);

} // namespace aira
