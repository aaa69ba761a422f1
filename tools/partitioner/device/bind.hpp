#pragma once

#include "device/kernel.hpp"

namespace aira {

/// Makes `kernel.body` out of the function that Clang outlined, with a marker in place of each argument.
Verdict bindCaptures(Kernel& kernel, llvm::Function& outlined);

/// Once callees are inlined: makes their mentions of a captured global variable mean the capture.
void bindGlobalsInCallees(Kernel& kernel);

/// Takes the initialiser and the combiner of a declared reduction out of the empty region that Clang compiled for it.
/// Fails if either needs more than arithmetic.
bool extractReduction(Kernel& kernel, Carrier& carrier);

} // namespace aira
