#include "plan/oblivious_region.hpp"

#include "plan/variable_uses.hpp"

#include <clang/AST/ExprCXX.h>

#include <set>

namespace aira {

using namespace clang;
using namespace llvm::omp;

namespace {

class Walker {
public:
    explicit Walker(const OMPExecutableDirective& region) : region_(region) {}

    /// `once` says that only one thread runs `code`.
    bool allows(const Stmt* code, bool once) {
        if (isa<OMPForDirective, OMPForSimdDirective>(code)) {
            loops.push_back(cast<OMPExecutableDirective>(code));
            return true;
        }
        if (const auto* directive = dyn_cast<OMPExecutableDirective>(code)) {
            if (!isa<OMPBarrierDirective, OMPMasterDirective, OMPSingleDirective>(directive))
                return false;
            once = true;
        }
        return allowsItself(*code, once) &&
               llvm::all_of(writtenChildren(code), [&](const Stmt* child) { return allows(child, once); });
    }

    std::vector<const OMPExecutableDirective*> loops;

private:
    bool allowsItself(const Stmt& code, bool once) {
        if (const auto* group = dyn_cast<DeclStmt>(&code))
            return llvm::all_of(group->decls(), [&](const Decl* declaration) { return declare(declaration); });
        if (const auto* call = dyn_cast<CallExpr>(&code))
            return allowsCall(call->getDirectCallee(), once);
        if (const auto* construction = dyn_cast<CXXConstructExpr>(&code))
            return construction->getConstructor()->isTrivial();
        const Expr* written = nullptr;
        if (const auto* binary = dyn_cast<BinaryOperator>(&code); binary && binary->isAssignmentOp())
            written = binary->getLHS();
        else if (const auto* unary = dyn_cast<UnaryOperator>(&code); unary && unary->isIncrementDecrementOp())
            written = unary->getSubExpr();
        // A thread that writes its own variable by itself comes to differ from the others.
        if (written != nullptr)
            return isOwn(namedVariable(written->IgnoreParens())) != once;
        const auto* expression = dyn_cast<Expr>(&code);
        return !isa<AsmStmt, AtomicExpr, CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, CXXBindTemporaryExpr>(code) &&
               (expression == nullptr ||
                (!expression->isTypeDependent() && !expression->getType().isVolatileQualified()));
    }

    bool declare(const Decl* declaration) {
        const auto* variable = dyn_cast<VarDecl>(declaration);
        if (variable == nullptr)
            return true;
        own_.insert(variable);
        return variable->hasLocalStorage() && !variable->hasAttrs() &&
               variable->getType().isDestructedType() == QualType::DK_none;
    }

    bool isOwn(const VarDecl* variable) const {
        return variable != nullptr && !variable->getType()->isReferenceType() &&
               (own_.contains(variable) || clauseListing(region_, variable, OMPC_private) != nullptr ||
                clauseListing(region_, variable, OMPC_firstprivate) != nullptr);
    }

    bool allowsCall(const FunctionDecl* callee, bool once) {
        if (callee == nullptr || isa<CXXMethodDecl>(callee))
            return false;
        const FunctionDecl* definition = nullptr;
        if (const Stmt* body = callee->getBody(definition)) {
            own_.insert(definition->param_begin(), definition->param_end());
            return !visited_.insert({body, once}).second || allows(body, once);
        }
        const StringRef name = callee->getIdentifier() != nullptr ? callee->getName() : "";
        return once && (name == "omp_get_wtime" || (callee->getBuiltinID() != 0 && !name.starts_with("omp_")));
    }

    const OMPExecutableDirective& region_;
    llvm::DenseSet<const VarDecl*> own_;
    std::set<std::pair<const Stmt*, bool>> visited_;
};

} // namespace

std::optional<std::vector<const OMPExecutableDirective*>> loopsOfObliviousRegion(const OMPExecutableDirective& region) {
    const bool plain = llvm::all_of(region.clauses(), [](const OMPClause* clause) {
        return llvm::is_contained(
                   {OMPC_private, OMPC_firstprivate, OMPC_shared, OMPC_default, OMPC_if, OMPC_num_threads},
                   clause->getClauseKind()) &&
               llvm::none_of(clause->children(), [](const Stmt* item) {
                   return isa_and_nonnull<Expr>(item) &&
                          cast<Expr>(item)->getType().isDestructedType() != QualType::DK_none;
               });
    });
    Walker walker(region);
    if (!plain || !llvm::all_of(writtenChildren(&region), [&](const Stmt* part) { return walker.allows(part, false); }))
        return std::nullopt;
    return walker.loops;
}

} // namespace aira
