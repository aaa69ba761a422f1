#pragma once

#include "device/kernel_image.hpp"

#include <llvm/Support/Error.h>

namespace aira {

/// What is needed of the CUDA Toolkit. Either can be missing: without ptxas the driver compiles the PTX when the
/// program runs, and without libdevice the kernels that call libm have no CUDA form.
struct Toolkit {
    std::string ptxas;
    std::string libdevice;

    /// Looks under CUDA_HOME and CUDA_PATH, beside the ptxas on PATH, and where distributions put it.
    static Toolkit find();
};

/// The entries in `bitcode` of the first variants, or of the others, as PTX.
llvm::Expected<std::string> compileToPtx(llvm::StringRef bitcode, bool firstVariants, const Toolkit& toolkit);

llvm::Expected<std::string> assemblePtx(llvm::StringRef ptx, int architecture, const Toolkit& toolkit);

/// All entries as a shared object for the emulated device, which `linker`, a C compiler, links.
llvm::Expected<std::string> compileForEmulation(llvm::StringRef bitcode, const std::string& linker);

/// The oldest GPUs that can run the PTX: Volta's threads are the first that can wait for each other at any point.
inline constexpr int kPtxArchitecture = 70;

} // namespace aira
