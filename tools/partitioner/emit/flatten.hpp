#pragma once

#include "kernel/parser.hpp"

/// Rewrites that bring every region into the plain text of the main file.
namespace aira {

/// The user's code as the preprocessor left it. A rewrite that changes this must be thrown away: a header may ask
/// where it is, and a macro may count its uses.
std::string spellTokens(const ParsedSource& parsed);

/// The main file with the user's headers written into it.
std::string inlineHeaders(const ParsedSource& parsed);

/// The main file with the macros round `locations` expanded. One that would then expand again is left as it is.
std::string expandMacros(const ParsedSource& parsed, llvm::ArrayRef<clang::SourceLocation> locations);

} // namespace aira
