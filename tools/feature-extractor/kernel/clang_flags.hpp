#pragma once

#include "kernel/host_compiler.hpp"

namespace aira {

/// The user's flags, as Clang needs them to give a source file the meaning that the host compiler gives it.
struct ClangFlags {
    std::vector<std::string> arguments;
    std::string unmatched;  ///< A flag whose effect device code cannot have, if there is one.
    bool contracts = false; ///< The flags allow a multiplication and an addition to fuse.
    bool sanitized = false;
};

/// Keeps what changes the meaning of the source, and drops the rest (warnings, outputs, tuning, what only GCC knows).
ClangFlags translateFlags(llvm::ArrayRef<std::string> flags, const HostCompiler& host);

} // namespace aira
