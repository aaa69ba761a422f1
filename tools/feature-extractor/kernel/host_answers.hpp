#pragma once

#include "kernel/host_compiler.hpp"

namespace clang {
class Preprocessor;
}

namespace aira {

/// Returns definitions for the macros whose value is worked out at each use, such as `__has_builtin(…)` and `__LINE__`,
/// and makes `preprocessor` expand those to what the host compiler would.
///
/// `__has_include` cannot be redefined. Where the compilers would answer it differently, the file gets an error.
std::map<std::string, std::string> answerForHost(clang::Preprocessor& preprocessor, const HostCompiler& host);

} // namespace aira
