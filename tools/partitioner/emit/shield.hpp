#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>

namespace aira {

/// Generated `text`, out of the reach of what `flags` define: -Dsize=100 would spoil every field called `size`.
std::string shieldFromMacros(const std::string& text, llvm::ArrayRef<std::string> flags);

} // namespace aira
