#pragma once

#include "device/kernel.hpp"

namespace aira {

/// The functions with which the skeleton combines the iterations' contributions (see Carrier). They use markers.
struct StateFunctions {
    llvm::Function* reset;   ///< void(ptr parameters, ptr state): the contribution of no iteration.
    llvm::Function* combine; ///< void(ptr parameters, ptr into, ptr from)
    llvm::Function* commit;  ///< void(ptr parameters, ptr state): adds the original values, and writes the results.
};

/// Also lays out the result block in `kernel.image`.
StateFunctions buildStateFunctions(Kernel& kernel);

} // namespace aira
