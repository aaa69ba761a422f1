#pragma once

#include "device/origins.hpp"
#include "device/ranges.hpp"

namespace aira {

/// Whether `value` is computed from something for which `test` holds.
bool isComputedFrom(llvm::Value* value, llvm::function_ref<bool(const llvm::Value*)> test);

/// Whether threads that differ by one in `atom` (an index or a loop counter) access places far apart, so that a GPU
/// needs a memory transaction for each. An address that comes from memory counts as far if anything varies in it.
bool isScattered(const MemoryAccess& access, unsigned atom, const llvm::Loop* loop, Origins& origins, Ranges& ranges);

/// A rough count of how often an iteration runs `instruction`, for comparing choices at compile time.
double staticWeight(const llvm::Instruction* instruction, const llvm::LoopInfo& loops);

} // namespace aira
