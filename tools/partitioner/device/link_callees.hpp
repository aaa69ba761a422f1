#pragma once

#include "device/unit.hpp"

#include <llvm/IR/Module.h>

namespace aira {

/// Links into `module` the definitions that its kernels need, from the other units of the program and from AIRA's
/// device library.
llvm::Error linkCallees(llvm::Module& module, llvm::ArrayRef<Unit> program);

/// The iteration of a site, as outlined from the device source: one function, or one for each instantiation.
std::vector<llvm::Function*> outlinedIterations(llvm::Module& module, size_t site);

} // namespace aira
