#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <map>
#include <string>
#include <vector>

namespace aira {

/// What Clang must imitate to read a source file as the host compiler does.
struct HostCompiler {
    std::map<std::string, std::string> macros; ///< Predefined, with the user's flags.
    std::string ompHeader;                     ///< Its omp.h, whose types differ in size from Clang's.

    [[nodiscard]] bool defines(const std::string& macro) const { return macros.contains(macro); }
    [[nodiscard]] bool isClang() const { return defines("__clang__"); }
};

/// Asks `command` (a path, or a command line such as "ccache gcc") about itself.
llvm::Expected<HostCompiler> probeHostCompiler(const std::string& command, llvm::ArrayRef<std::string> flags);

} // namespace aira
