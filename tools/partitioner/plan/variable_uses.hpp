#pragma once

#include "kernel/syntax_index.hpp"

namespace aira {

/// What one mention of a variable does to the variable's own bytes (for a pointer: not to what it points to).
enum class Use : std::uint8_t { None, Read, Write, Update, Escape };

Use useOf(const SyntaxIndex& index, const clang::DeclRefExpr* reference);

/// The `a` of `a[i]`, built in or overloaded; null for any other expression.
const clang::Expr* subscripted(const clang::Expr* expression);

/// The variable at the root of `a.b[i].c`, `*p` or `p->x`; null if there is none.
const clang::VarDecl* rootVariable(const clang::Expr* expression);

/// The clause of `directive` that lists `variable`, if it has one of that kind.
const clang::OMPClause* clauseListing(const clang::OMPExecutableDirective& directive, const clang::VarDecl* variable,
                                      clang::OpenMPClauseKind kind);

/// The innermost worksharing construct round `statement`; null if there is none.
const clang::OMPExecutableDirective* enclosingWorksharing(const SyntaxIndex& index, const clang::Stmt* statement);

/// The operator or identifier in the clause.
std::string operatorOf(const clang::OMPReductionClause& clause);

/// Whether a clause of any directive but `except` reads `variable`. The index knows only the mentions in statements.
bool isReadByClause(const SyntaxIndex& index, const clang::OMPExecutableDirective* except,
                    const clang::VarDecl* variable);

/// The mentions outside `construct` that may see a value which it leaves in the local `variable`.
std::vector<const clang::DeclRefExpr*> laterUses(const SyntaxIndex& index, const clang::Stmt* construct,
                                                 const clang::VarDecl* variable);

/// Whether a static `variable` is only ever read where it has just been assigned, with nothing between that could run a
/// parallel loop. Old programs keep their temporaries in such variables.
bool isStaticTemporary(const SyntaxIndex& index, const clang::VarDecl* variable);

/// Whether evaluating `expression` once more is sure to change nothing.
bool isRepeatable(const clang::Expr* expression);

/// The name of the function that `statement` calls; empty if it is not a call of a named function.
std::string calleeName(const clang::Stmt* statement);

} // namespace aira
