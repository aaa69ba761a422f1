#pragma once

#include "device/variant.hpp"

namespace aira {

/// Within each block, loads a place in the host's memory once and stores it once, as late as may be.
///
/// LLVM cannot, where rows have a length that only the launch knows. Returns the condition under which it is right.
Expression forwardThroughRegisters(Kernel& kernel, const Variant& variant);

} // namespace aira
