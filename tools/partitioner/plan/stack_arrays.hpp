#pragma once

#include "kernel/source_text.hpp"
#include "kernel/syntax_index.hpp"
#include "plan/site.hpp"

namespace aira {

/// The local arrays that may be large, that kernels may use, and that the program could not tell from arrays on the
/// heap. A stack's pages cannot be protected, so an array that stayed there would be copied at every launch.
///
/// In the host source, such an array's name becomes a macro for the rest of its block, which reaches every use and
/// keeps the array's type. So nothing else in that block may have the same name.
std::vector<StackArray> findStackArrays(const ParsedSource& parsed, const SyntaxIndex& index, const SourceText& text);

} // namespace aira
