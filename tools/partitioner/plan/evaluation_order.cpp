#include "plan/evaluation_order.hpp"

#include "plan/variable_uses.hpp"

#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace aira {

using namespace clang;

namespace {

llvm::SmallVector<const Expr*> unorderedArguments(const Stmt* statement) {
    if (const auto* call = dyn_cast<CallExpr>(statement); call && !isa<CXXOperatorCallExpr>(call))
        return llvm::SmallVector<const Expr*>(call->arguments());
    if (const auto* construction = dyn_cast<CXXConstructExpr>(statement);
        construction && !construction->isListInitialization())
        return llvm::SmallVector<const Expr*>(construction->arguments());
    return {};
}

/// Whether `reference` lets the expression round it change its variable, or what that points to.
bool mayChange(const SyntaxIndex& index, const DeclRefExpr* reference) {
    const QualType type = reference->getType();
    const Use use = useOf(index, reference);
    if (use == Use::Read)
        return type->isPointerType() && !type->getPointeeType().isConstQualified() &&
               isa_and_nonnull<CallExpr>(index.parent(index.parent(reference)));
    return use != Use::None && !type.isConstQualified();
}

const VarDecl* contestedVariable(const SyntaxIndex& index, llvm::ArrayRef<const Expr*> arguments) {
    const VarDecl* contested = nullptr;
    for (const Expr* changer : arguments) {
        if (arguments.size() < 2 || isRepeatable(changer))
            continue;
        forEachStatement(changer, [&](const Stmt* part) {
            const auto* reference = dyn_cast<DeclRefExpr>(part);
            const VarDecl* variable = namedVariable(reference);
            if (variable == nullptr || !mayChange(index, reference))
                return;
            for (const Expr* other : arguments)
                if (other != changer &&
                    anyStatement(other, [&](const Stmt* s) { return namedVariable(s) == variable; }) &&
                    (!isRepeatable(other) || variable->getType()->isArithmeticType()))
                    contested = variable;
        });
    }
    return contested;
}

} // namespace

std::vector<Obstacle> findOrderDependence(const SyntaxIndex& index) {
    const SourceManager& sources = index.context().getSourceManager();
    std::vector<Obstacle> found;
    for (const FunctionDecl* function : index.functions())
        forEachStatement(function->getBody(), [&](const Stmt* statement) {
            if (const VarDecl* variable = contestedVariable(index, unorderedArguments(statement))) {
                const PresumedLoc place =
                    sources.getPresumedLoc(sources.getExpansionLoc(cast<Expr>(statement)->getExprLoc()));
                found.push_back({Cause::EvaluationOrder,
                                 variable->getName().str(),
                                 {place.getFilename(), place.getLine(), place.getColumn()},
                                 {}});
            }
        });
    return found;
}

} // namespace aira
