#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/StmtOpenMP.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <vector>

namespace aira {

/// The statements directly under `statement`, as the user wrote them: without what Clang builds round OpenMP.
llvm::SmallVector<const clang::Stmt*> writtenChildren(const clang::Stmt* statement);

/// Calls `visit` on `root` and everything under it, parents first.
void forEachStatement(const clang::Stmt* root, llvm::function_ref<void(const clang::Stmt*)> visit);

/// Whether `test` holds for `root` or anything under it.
bool anyStatement(const clang::Stmt* root, llvm::function_ref<bool(const clang::Stmt*)> test);

/// The variable that `expression` names, or null.
const clang::VarDecl* namedVariable(const clang::Stmt* expression);

/// The user's code in one translation unit: its OpenMP directives, who is whose parent, and who names each variable.
/// Templates appear as written, not as instantiated.
class SyntaxIndex {
public:
    explicit SyntaxIndex(clang::ASTContext& context);

    [[nodiscard]] clang::ASTContext& context() const { return context_; }

    /// In source order.
    [[nodiscard]] llvm::ArrayRef<const clang::OMPExecutableDirective*> directives() const { return directives_; }

    /// The functions with bodies, lambdas apart.
    [[nodiscard]] llvm::ArrayRef<const clang::FunctionDecl*> functions() const { return functions_; }

    [[nodiscard]] const clang::Stmt* parent(const clang::Stmt* statement) const { return parents_.lookup(statement); }
    [[nodiscard]] bool contains(const clang::Stmt* outer, const clang::Stmt* inner) const;
    [[nodiscard]] llvm::ArrayRef<const clang::DeclRefExpr*> references(const clang::VarDecl* variable) const;

    /// The statement that declares a local variable; null for parameters and globals.
    [[nodiscard]] const clang::Stmt* declaration(const clang::VarDecl* variable) const {
        return declarations_.lookup(variable);
    }

    /// The body of the innermost function or lambda round `statement`.
    [[nodiscard]] const clang::Stmt* functionBody(const clang::Stmt* statement) const;

    /// Whether the function round `statement` has a label, which a `goto` could jump back to.
    [[nodiscard]] bool hasLabels(const clang::Stmt* statement) const { return labelled_.contains(owner(statement)); }

    /// The outermost declaration round `statement`.
    [[nodiscard]] const clang::Decl* owner(const clang::Stmt* statement) const;

    /// The innermost directive round `statement` in the same function or lambda, or null.
    [[nodiscard]] const clang::OMPExecutableDirective* enclosingDirective(const clang::Stmt* statement) const;

private:
    void addDeclarations(const clang::DeclContext* scope);
    void addCode(const clang::Decl* owner, const clang::Stmt* root);

    clang::ASTContext& context_;
    std::vector<const clang::OMPExecutableDirective*> directives_;
    std::vector<const clang::FunctionDecl*> functions_;
    llvm::DenseMap<const clang::Stmt*, const clang::Stmt*> parents_;
    llvm::DenseMap<const clang::Stmt*, std::pair<unsigned, unsigned>> extents_; ///< First and last in preorder.
    llvm::DenseMap<const clang::Stmt*, const clang::Decl*> owners_;
    llvm::DenseSet<const clang::Decl*> labelled_;
    llvm::DenseMap<const clang::VarDecl*, const clang::Stmt*> declarations_;
    llvm::DenseMap<const clang::VarDecl*, std::vector<const clang::DeclRefExpr*>> references_;
};

} // namespace aira
