#pragma once

#include "device/kernel.hpp"

/// Memory that an iteration allocates and also frees becomes a private array. Where its size cannot be told before the
/// launch, the array has a fixed size, and an iteration that needs more gives up.
namespace aira {

bool allocates(llvm::StringRef function);
bool releases(llvm::StringRef function);

/// Replaces those calls of `malloc`, `free` and their like. Other calls are left as they are.
void privatiseAllocations(Kernel& kernel);

/// After optimisation, fixes the size of the private arrays that depend on what an iteration loads.
void boundPrivateArrays(Kernel& kernel);

} // namespace aira
