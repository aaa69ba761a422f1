#pragma once

#include "device/kernel_image.hpp"
#include "device/unit.hpp"

#include <llvm/ADT/ArrayRef.h>

namespace aira {

struct LoweredUnit {
    std::vector<KernelImage> kernels; ///< Every site of the unit; in a template, every instantiation.
    std::string bitcode;              ///< The entries, for no device in particular.
};

/// Runs the passes over each kernel of `unit`, with callees from any of `program`.
llvm::Expected<LoweredUnit> lowerUnit(const Unit& unit, llvm::ArrayRef<Unit> program);

} // namespace aira
