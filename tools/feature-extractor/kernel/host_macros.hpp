#pragma once

#include "kernel/host_compiler.hpp"

namespace clang {
class Preprocessor;
}

namespace aira {

/// Makes `__clang__`, `__GNUC__`, `_OPENMP` and their like have the host compiler's values in the user's files, so
/// that both compilers take the same side of every `#if`. System headers go on seeing Clang, which they need.
void imitateHostMacros(clang::Preprocessor& preprocessor, const HostCompiler& host);

} // namespace aira
