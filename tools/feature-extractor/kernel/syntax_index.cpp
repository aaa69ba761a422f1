#include "kernel/syntax_index.hpp"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace aira {

using namespace clang;

llvm::SmallVector<const Stmt*> writtenChildren(const Stmt* statement) {
    llvm::SmallVector<const Stmt*> children;
    if (const auto* directive = dyn_cast<OMPExecutableDirective>(statement)) {
        if (directive->hasAssociatedStmt() && !directive->isStandaloneDirective())
            children.push_back(directive->getRawStmt());
    } else if (const auto* loop = dyn_cast<CXXForRangeStmt>(statement)) {
        children = {loop->getInit(), loop->getRangeInit(), loop->getLoopVarStmt(), loop->getBody()};
    } else if (const auto* captured = dyn_cast<CapturedStmt>(statement)) {
        children.push_back(captured->getCapturedStmt());
    } else {
        llvm::append_range(children, statement->children());
    }
    llvm::erase(children, nullptr);
    return children;
}

void forEachStatement(const Stmt* root, llvm::function_ref<void(const Stmt*)> visit) {
    anyStatement(root, [&](const Stmt* statement) {
        visit(statement);
        return false;
    });
}

bool anyStatement(const Stmt* root, llvm::function_ref<bool(const Stmt*)> test) {
    llvm::SmallVector<const Stmt*> pending{root};
    while (!pending.empty()) {
        const Stmt* statement = pending.pop_back_val();
        if (test(statement))
            return true;
        const auto children = writtenChildren(statement);
        pending.append(children.rbegin(), children.rend());
    }
    return false;
}

const VarDecl* namedVariable(const Stmt* expression) {
    const auto* value = dyn_cast_or_null<Expr>(expression);
    const auto* reference = value != nullptr ? dyn_cast<DeclRefExpr>(value->IgnoreParenImpCasts()) : nullptr;
    const auto* variable = reference != nullptr ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
    return variable != nullptr ? variable->getCanonicalDecl() : nullptr;
}

SyntaxIndex::SyntaxIndex(ASTContext& context) : context_(context) {
    addDeclarations(context.getTranslationUnitDecl());
    const SourceManager& sources = context.getSourceManager();
    llvm::stable_sort(directives_, [&](const Stmt* a, const Stmt* b) {
        return sources.isBeforeInTranslationUnit(sources.getExpansionLoc(a->getBeginLoc()),
                                                 sources.getExpansionLoc(b->getBeginLoc()));
    });
}

void SyntaxIndex::addDeclarations(const DeclContext* scope) {
    for (const Decl* declaration : scope->decls()) {
        if (declaration->isImplicit() || context_.getSourceManager().isInSystemHeader(declaration->getLocation()))
            continue;
        if (const auto* befriended = dyn_cast<FriendDecl>(declaration); befriended && befriended->getFriendDecl())
            declaration = befriended->getFriendDecl();
        if (const auto* pattern = dyn_cast<TemplateDecl>(declaration); pattern && pattern->getTemplatedDecl())
            declaration = pattern->getTemplatedDecl();

        if (const auto* function = dyn_cast<FunctionDecl>(declaration)) {
            if (function->isTemplateInstantiation() || !function->doesThisDeclarationHaveABody() ||
                !function->getBody())
                continue;
            functions_.push_back(function);
            addCode(function, function->getBody());
            if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function))
                for (const CXXCtorInitializer* initializer : constructor->inits())
                    addCode(function, initializer->getInit());
        } else if (const auto* variable = dyn_cast<VarDecl>(declaration); variable && variable->isFileVarDecl()) {
            addCode(variable, variable->getInit());
        } else if (const auto* record = dyn_cast<CXXRecordDecl>(declaration)) {
            if (record->isLambda() || record->getTemplateInstantiationPattern() != nullptr)
                continue;
        }
        if (const auto* inner = dyn_cast<DeclContext>(declaration))
            addDeclarations(inner);
    }
}

void SyntaxIndex::addCode(const Decl* owner, const Stmt* root) {
    if (root == nullptr)
        return;
    owners_[root] = owner;
    std::vector<const Stmt*> order;
    forEachStatement(root, [&](const Stmt* statement) {
        if (!extents_.try_emplace(statement, extents_.size(), extents_.size()).second)
            return;
        order.push_back(statement);
        for (const Stmt* child : writtenChildren(statement))
            parents_.try_emplace(child, statement);
        if (const auto* directive = dyn_cast<OMPExecutableDirective>(statement)) {
            directives_.push_back(directive);
        } else if (isa<LabelStmt>(statement)) {
            labelled_.insert(owner);
        } else if (const auto* reference = dyn_cast<DeclRefExpr>(statement)) {
            if (const VarDecl* variable = namedVariable(reference))
                references_[variable].push_back(reference);
        } else if (const auto* group = dyn_cast<DeclStmt>(statement)) {
            for (const Decl* declared : group->decls())
                if (const auto* variable = dyn_cast<VarDecl>(declared))
                    declarations_[variable] = group;
        }
    });
    for (const Stmt* statement : llvm::reverse(order))
        if (const Stmt* outer = parent(statement))
            extents_[outer].second = std::max(extents_[outer].second, extents_[statement].second);
}

bool SyntaxIndex::contains(const Stmt* outer, const Stmt* inner) const {
    const auto around = extents_.find(outer);
    const auto within = extents_.find(inner);
    return around != extents_.end() && within != extents_.end() && around->second.first <= within->second.first &&
           within->second.first <= around->second.second;
}

llvm::ArrayRef<const DeclRefExpr*> SyntaxIndex::references(const VarDecl* variable) const {
    const auto found = references_.find(variable);
    return found == references_.end() ? llvm::ArrayRef<const DeclRefExpr*>() : llvm::ArrayRef(found->second);
}

const Stmt* SyntaxIndex::functionBody(const Stmt* statement) const {
    while (parent(statement) != nullptr && !isa<LambdaExpr>(parent(statement)))
        statement = parent(statement);
    return statement;
}

const Decl* SyntaxIndex::owner(const Stmt* statement) const {
    while (parent(statement) != nullptr)
        statement = parent(statement);
    return owners_.lookup(statement);
}

const OMPExecutableDirective* SyntaxIndex::enclosingDirective(const Stmt* statement) const {
    for (statement = parent(statement); statement && !isa<LambdaExpr>(statement); statement = parent(statement))
        if (const auto* directive = dyn_cast<OMPExecutableDirective>(statement))
            return directive;
    return nullptr;
}

} // namespace aira
