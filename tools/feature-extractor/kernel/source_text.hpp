#pragma once

#include "kernel/parser.hpp"

#include <clang/AST/StmtOpenMP.h>
#include <llvm/ADT/DenseMap.h>

#include <optional>

namespace aira {

/// Finds the characters of the main file that spell a piece of syntax.
///
/// Some pieces have none: they are in a header, or are only part of what a macro expands to. Such requests are
/// remembered, so that the caller can inline those headers, expand those macros and try again.
class SourceText {
public:
    explicit SourceText(const ParsedSource& parsed);

    /// Offsets into the main file; the end is exclusive.
    struct Span {
        unsigned begin = 0;
        unsigned end = 0;
    };

    Span span(clang::SourceRange tokens);
    std::string spell(clang::SourceRange tokens);

    /// The `#pragma` line or lines, without the last line's end.
    Span pragma(const clang::OMPExecutableDirective& directive) { return pragma(directive.getSourceRange()); }
    Span pragma(clang::SourceRange characters);

    /// Whether it holds `__COUNTER__`, so that a second copy would differ, and would change all later uses.
    [[nodiscard]] bool counts(Span span) const;

    /// Where `statement` ends, its semicolon included.
    unsigned endOf(const clang::Stmt* statement);

    /// A `#line` directive, on a line of its own, that makes the text at `offset` keep its line and column.
    [[nodiscard]] std::string resumeAt(unsigned offset) const;

    [[nodiscard]] bool needsHeadersInlined() const { return needsHeaders_; }

    /// Locations inside the macros that must be expanded.
    [[nodiscard]] llvm::ArrayRef<clang::SourceLocation> macrosInTheWay() const { return macros_; }

    /// How many requests have failed so far.
    [[nodiscard]] size_t failures() const { return failures_; }

private:
    void fail(clang::SourceRange range);
    Span offsets(clang::CharSourceRange characters, clang::SourceRange requested);

    const ParsedSource& parsed_;
    const clang::SourceManager& sources_;
    llvm::DenseMap<clang::SourceLocation, size_t> tokenAt_;
    std::vector<clang::SourceLocation> macros_;
    bool needsHeaders_ = false;
    size_t failures_ = 0;
};

/// The identifier or number with which `text` begins; empty if there is none.
llvm::StringRef leadingName(llvm::StringRef text);

/// `text` as a C string literal.
std::string quoteForC(llvm::StringRef text);

/// "\n#line LINE "FILE"\n" for the place where the user sees `location`.
std::string lineDirective(const clang::SourceManager& sources, clang::SourceLocation location);

/// The diagnostic for a wrong `#pragma aira`, with its line's end.
std::string pragmaError(const clang::SourceManager& sources, clang::SourceLocation location,
                        const std::string& problem);

} // namespace aira
