#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <array>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace aira {

/// What Clang must imitate to read a source file as the host compiler does.
struct HostCompiler {
    std::vector<std::string> preprocessor;     ///< Its command for that, with the user's flags and no file.
    std::map<std::string, std::string> macros; ///< Predefined. A name includes its parameters, if it has any.
    std::set<std::string> featureTests;        ///< Those of kFeatureTests that it has.
    std::string ompHeader;                     ///< Its omp.h, whose types differ in size from Clang's.

    /// To the questions asked so far, such as "__has_builtin(__builtin_clz)". Copies share them.
    std::shared_ptr<std::map<std::string, std::string>> answers = std::make_shared<decltype(macros)>();

    [[nodiscard]] bool defines(const std::string& macro) const { return macros.contains(macro); }
    [[nodiscard]] bool isClang() const { return defines("__clang__"); }

    /// Adds what the preprocessor makes of each question to `answers`.
    [[nodiscard]] llvm::Error ask(llvm::ArrayRef<std::string> questions) const;
};

inline constexpr std::array kFeatureTests{
    "__has_attribute", "__has_builtin", "__has_c_attribute", "__has_constexpr_builtin",  "__has_cpp_attribute",
    "__has_extension", "__has_feature", "__has_warning",     "__has_declspec_attribute", "__is_identifier",
};

/// Asks `command` (a path, or a command line such as "ccache gcc") about itself.
llvm::Expected<HostCompiler> probeHostCompiler(const std::string& command, llvm::ArrayRef<std::string> flags, bool cxx);

} // namespace aira
