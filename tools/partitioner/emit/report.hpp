#pragma once

#include "device/kernel_image.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/JSON.h>

namespace aira {

/// The kernels that a user wants to hear of: one for each directive, apart from regions whose loops speak for them.
/// For a template, that is an instantiation that stays on the CPU if there is one.
std::vector<const KernelImage*> reportedKernels(const Image& image);

/// For each: whether it offloads and what it moves, or what stops it and what would help.
std::string textReport(llvm::ArrayRef<const KernelImage*> kernels);
std::string jsonReport(llvm::ArrayRef<const KernelImage*> kernels);

/// `text` as a JSON string, whatever its encoding.
llvm::json::Value jsonText(llvm::StringRef text);

} // namespace aira
