#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/StmtOpenMP.h>

namespace aira {

/// Tells which code leads to a directive of some kind, by itself or through calls to functions of the same file.
class DirectiveReach {
public:
    using Test = bool (*)(clang::OpenMPDirectiveKind);

    DirectiveReach(const clang::ASTContext& ast, Test test) : sources_(ast.getSourceManager()), test_(test) {}

    /// The definition that is followed for a call of `function`: a template's as written. Null outside the file.
    [[nodiscard]] const clang::FunctionDecl* definitionOf(const clang::FunctionDecl* function) const;

    bool from(const clang::FunctionDecl* function);
    bool from(const clang::Stmt* code);

private:
    const clang::SourceManager& sources_;
    Test test_;
    llvm::DenseMap<const clang::Stmt*, bool> bodies_;
};

} // namespace aira
