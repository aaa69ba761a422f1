#pragma once

#include "kernel/syntax_index.hpp"

namespace aira {

/// Stands for a use that only copies or tests a value, as `where = mine` does next to a minimum.
inline constexpr llvm::StringLiteral kCopyMerge = "=";

/// How `use` folds a thread's own value into a shared one: a reduction operator such as "+" or "max", kCopyMerge, or
/// empty if it does anything else with it.
///
/// A device gives thread 0 the whole of what the threads would have accumulated. `total += mine` cannot tell;
/// `total += mine * mine` and `if (count > most) most = count` can. What scales the value on its way is added to
/// `factors`.
std::string mergeOperator(const SyntaxIndex& index, const clang::DeclRefExpr* use,
                          std::vector<const clang::Stmt*>& factors);

} // namespace aira
