#pragma once

#include "kernel/clang_flags.hpp"

#include <clang/Basic/SourceLocation.h>
#include <clang/Lex/Token.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <memory>

namespace clang {
class ASTContext;
class CodeGenerator;
class CompilerInvocation;
class Preprocessor;
} // namespace clang
namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace aira {

/// An `#include` of one of the user's headers.
struct Inclusion {
    clang::CharSourceRange directive;
    clang::FileID file; ///< Invalid where a guard made the preprocessor skip it.
};

/// A `#pragma aira` line.
struct PragmaLine {
    clang::SourceLocation begin;
    clang::SourceLocation end;
    std::vector<std::string> words; ///< Its tokens after `aira`.
    size_t nextToken = 0;           ///< Index in ParsedSource::tokens of what follows it.
};

/// Any pragma in the user's files.
struct AnyPragma {
    clang::SourceLocation location;
    std::string text;     ///< The rest of its first line, or the contents of `_Pragma`'s string.
    size_t nextToken = 0; ///< Index in ParsedSource::tokens of what follows it.
};

/// A source file as Clang read it. Valid only while the callback that receives it runs.
struct ParsedSource {
    clang::ASTContext* context = nullptr;
    clang::Preprocessor* preprocessor = nullptr;
    clang::CodeGenerator* generator = nullptr; ///< Done with the file; null where no IR was asked for.
    std::vector<clang::Token> tokens;          ///< Of the user's files, with macros expanded.
    std::vector<Inclusion> inclusions;
    std::vector<PragmaLine> pragmas;
    std::vector<AnyPragma> allPragmas;
    std::vector<clang::SourceLocation> counters; ///< Where `__COUNTER__` was expanded.
};

/// Runs Clang's front end on versions of one source file.
class Parser {
public:
    using Inspector = llvm::function_ref<void(const ParsedSource&)>;

    /// `cxx` says that the host compiler is the C++ one, which reads a ".c" file as C++.
    static llvm::Expected<Parser> create(const std::string& path, const ClangFlags& flags, HostCompiler host, bool cxx);

    /// Parses `text` in place of the file, skipping the bodies of system functions. An error holds the diagnostics.
    llvm::Error inspect(llvm::StringRef text, Inspector inspector) const;

    /// Parses all of `text`, and generates unoptimised IR.
    llvm::Expected<std::unique_ptr<llvm::Module>> compile(llvm::StringRef text, llvm::LLVMContext& context,
                                                          Inspector inspector = nullptr) const;

    [[nodiscard]] bool isCxx() const;
    [[nodiscard]] const HostCompiler& host() const { return host_; }

private:
    llvm::Expected<std::unique_ptr<llvm::Module>> run(llvm::StringRef text, llvm::LLVMContext* context,
                                                      Inspector inspector) const;

    std::string path_;
    HostCompiler host_;
    std::shared_ptr<clang::CompilerInvocation> invocation_;
};

} // namespace aira
