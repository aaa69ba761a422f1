#pragma once

#include "device/variant.hpp"

namespace aira {

/// Moves private arrays that are large, of variable length, or pointed to from memory into the launch's scratch space.
Verdict placePrivateArrays(Kernel& kernel, Variant& variant);

/// Makes every access to the host's memory go to the device's mirror of it. Pointers keep their host values: only the
/// address operands change, each to a twin that is computed in the same way from a translated base.
///
/// `header` is the aira_launch_header, and `scratch` the thread's private memory.
void translateAddresses(Kernel& kernel, llvm::Function& body, llvm::Value* header, llvm::Value* scratch);

/// Loads the field of the parameter block at `offset`.
llvm::Value* loadParameter(llvm::IRBuilderBase& builder, llvm::Value* block, std::uint64_t offset, llvm::Type* type);

} // namespace aira
