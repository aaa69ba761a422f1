#pragma once

#include "device/kernel.hpp"

namespace aira {

/// The functions with which the skeleton combines the iterations' contributions (see Carrier). They use markers.
struct StateFunctions {
    llvm::Function* reset;   ///< void(ptr parameters, ptr state): the contribution of no iteration.
    llvm::Function* combine; ///< void(ptr parameters, ptr into, ptr from)
    llvm::Function* commit;  ///< void(ptr parameters, ptr state): adds the original values, and writes the results.
};

/// A device makes many more private copies of a reduction's variable than a team does, so their initial value must not
/// count. Where that depends on the original, as with `omp_priv = omp_orig`, the body checks it and may give up.
Verdict checkNeutralStarts(Kernel& kernel);

/// Also lays out the result block in `kernel.image`.
StateFunctions buildStateFunctions(Kernel& kernel);

} // namespace aira
