#pragma once

#include "device/kernel.hpp"

namespace aira {

/// Lists, in `kernel.image.accesses`, all the host memory that the body can reach.
Verdict describeFootprint(Kernel& kernel);

/// The size of `type` as aira_access.element wants it.
std::int32_t elementCode(llvm::Type* type, const llvm::DataLayout& layout);

} // namespace aira
