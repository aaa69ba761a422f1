#pragma once

#include <llvm/IR/Function.h>

namespace aira {

/// Turns a choice between places in one array into a choice between offsets. LLVM makes the former of
/// `last ? row[c] : row[c + 1]`, and the pointer that is chosen then has no known range.
void chooseOffsets(llvm::Function& function);

} // namespace aira
