#pragma once

#include "kernel/host_compiler.hpp"

namespace clang {
class Preprocessor;
}

namespace aira {

/// Gives the user's files the host compiler's predefined macros and feature tests, so that both compilers take the
/// same side of every `#if`. System headers go on seeing Clang's, which they need. `host` must outlive the
/// preprocessor.
void imitateHostMacros(clang::Preprocessor& preprocessor, const HostCompiler& host);

} // namespace aira
