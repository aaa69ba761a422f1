#pragma once

#include "device/kernel.hpp"

namespace aira {

/// Has the launch read, once, what every iteration would load from the same place: global sizes and pointers, the
/// members behind `this`, the ends of a std::vector. Ranges and trip counts can then be put in terms of them, and
/// the objects that hold them need not go to the device. Returns whether it found any.
///
/// In a variant's body, loads that are marked as invariant need no further proof.
bool hoistInvariantLoads(Kernel& kernel, llvm::Function& body);

} // namespace aira
