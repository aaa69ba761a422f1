#pragma once

#include "device/kernel_image.hpp"
#include "device/unit.hpp"

#include <llvm/ADT/ArrayRef.h>

namespace aira {

struct ImageOptions {
    bool withCode = true; ///< Reports need only the tables.
    std::vector<int> architectures;
    std::string hostCompiler = "cc";
};

/// Finishes the device side of a whole program, on as many threads as there are cores.
///
/// A unit's first variants go into one module, with cubins. The plain variants are seldom needed, so they go into
/// another, which the driver compiles if a launch ever asks for it.
llvm::Expected<Image> buildImage(llvm::ArrayRef<Unit> program, const ImageOptions& options);

} // namespace aira
