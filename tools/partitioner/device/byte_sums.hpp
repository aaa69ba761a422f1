#pragma once

#include "device/pipeline.hpp"

namespace aira {

/// Takes four bytes at a time where an integer sum holds the absolute differences, or the products, of neighbouring
/// bytes that nothing writes. The loads must have the device's addresses already.
void packByteSums(llvm::Function& function, Pipeline& pipeline);

} // namespace aira
