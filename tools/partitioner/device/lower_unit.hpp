#pragma once

#include "device/kernel_image.hpp"
#include "device/unit.hpp"

#include <llvm/ADT/ArrayRef.h>

namespace aira {

struct LoweredUnit {
    std::vector<KernelImage> kernels; ///< One for each site; in a template, every instantiation.
    std::string bitcode;              ///< The entries, for no device in particular.
};

/// Runs the passes over up to `sites` of the kernels of `unit`, with callees from any of `program`.
llvm::Expected<LoweredUnit> lowerUnit(const Unit& unit, size_t firstSite, size_t sites, llvm::ArrayRef<Unit> program);

} // namespace aira
