#pragma once

#include "kernel/parser.hpp"

#include <llvm/ADT/StringMap.h>

namespace aira {

/// GCC's symbol for each C++ variable with internal linkage in the IR of `parsed`, by Clang's.
///
/// The ABI leaves such names to each compiler, and the host source must spell them to give the variables an alias.
llvm::StringMap<std::string> nameStaticsAsGcc(const ParsedSource& parsed);

} // namespace aira
