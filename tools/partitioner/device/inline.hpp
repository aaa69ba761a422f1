#pragma once

#include "device/pipeline.hpp"

#include <llvm/IR/Instructions.h>

namespace aira {

inline constexpr llvm::StringLiteral kPreparedAttribute = "aira-prepared";

/// Readies a function as Clang wrote it, before any pass sees it.
///
/// Invocations become calls: a throw is a call that only the host can make, so no handler can run on a device. Small
/// variables start at zero, which is what GCC makes of one that is read but never set; LLVM would make a NaN of it.
void prepareFunction(llvm::Function& function);

/// Inlines every call whose target is known and not recursive, and promotes local variables to registers.
/// Fails if the function grows past a limit.
bool inlineCallees(llvm::Function& function, Pipeline& pipeline);

/// Whether every device can make this call itself: a marker, a portable intrinsic or a function of libm.
bool isDeviceCall(const llvm::CallBase& call);

/// The function of libm that `call` stands for, such as "expf"; empty for other calls and for exact operations that
/// every back end has an instruction for.
std::string mathFunction(const llvm::CallBase& call);
bool isMathCall(const llvm::Instruction& instruction);

} // namespace aira
