#include "plan/uniform_merges.hpp"

#include "plan/thread_state.hpp"
#include "plan/variable_uses.hpp"

#include <set>

namespace aira {

using namespace clang;

namespace {

/// Follows a value back through the threads' own variables.
class Search {
public:
    /// What makes threads differ, besides their numbers.
    enum class Also : std::uint8_t { Nothing, Parameters, OtherLoops, Everything };

    Search(const PlannerContext& context, Also also) : context_(context), index_(context.index), also_(also) {}

    bool differs(const Stmt* code) {
        return code != nullptr && anyStatement(code, [&](const Stmt* part) {
                   const VarDecl* variable = isa<DeclRefExpr>(part) ? namedVariable(part) : nullptr;
                   if (variable != nullptr && variable->getType()->isReferenceType())
                       return !isa<ParmVarDecl>(variable) && seen_.insert(variable).second &&
                              differs(variable->getInit());
                   return asksForNumber(part) || (variable != nullptr && isThreadPrivate(context_, variable) &&
                                                  seen_.insert(variable).second && differs(variable));
               });
    }

    /// Whether only some threads may come to `statement`. What also leads to the worksharing loop, all have passed.
    bool isGuarded(const Stmt* statement) {
        for (; statement != nullptr && !index_.contains(statement, &context_.directive);
             statement = index_.parent(statement)) {
            if (const auto* test = dyn_cast<IfStmt>(statement); test != nullptr && differs(test->getCond()))
                return true;
            if (const auto* choice = dyn_cast<SwitchStmt>(statement); choice != nullptr && differs(choice->getCond()))
                return true;
            if (isa<OMPMasterDirective, OMPMaskedDirective, OMPSingleDirective, OMPSectionsDirective>(statement))
                return true;
        }
        return false;
    }

private:
    bool asksForNumber(const Stmt* part) {
        const auto* call = dyn_cast<CallExpr>(part);
        const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
        return calleeName(part) == "omp_get_thread_num" ||
               (callee != nullptr && callee->hasBody() && seen_.insert(callee).second &&
                anyStatement(callee->getBody(), [&](const Stmt* inner) { return asksForNumber(inner); }));
    }

    bool differs(const VarDecl* variable) {
        // An integer of unknown origin may well be a thread's number.
        const bool integer = variable->getType()->isIntegerType();
        const auto isOpaque = [&](const Stmt* code) {
            return integer && code != nullptr && anyStatement(code, [](const Stmt* part) {
                       return isa<CallExpr>(part) && !isRepeatable(cast<Expr>(part));
                   });
        };
        if (isa<ParmVarDecl>(variable)
                ? context_.region == nullptr && (also_ == Also::Everything || (also_ == Also::Parameters && integer))
                : differs(variable->getInit()) || isOpaque(variable->getInit()))
            return true;
        const auto references = index_.references(variable);
        const auto changes = [&](const DeclRefExpr* reference) {
            return useOf(index_, reference) != Use::None && useOf(index_, reference) != Use::Read;
        };
        const bool isOfThisLoop = llvm::any_of(references, [&](const DeclRefExpr* reference) {
            return changes(reference) && index_.contains(&context_.directive, reference);
        });
        return llvm::any_of(references, [&](const DeclRefExpr* reference) {
            if (!changes(reference))
                return false;
            if (enclosingWorksharing(index_, reference) != nullptr)
                return also_ == Also::Everything || (also_ == Also::OtherLoops && !isOfThisLoop);
            const Stmt* whole = reference;
            while (isa_and_nonnull<Expr>(index_.parent(whole)))
                whole = index_.parent(whole);
            return differs(whole) || isOpaque(whole) || isGuarded(whole) ||
                   (integer && isa_and_nonnull<OMPAtomicDirective>(index_.enclosingDirective(reference)));
        });
    }

    const PlannerContext& context_;
    const SyntaxIndex& index_;
    Also also_;
    std::set<const Decl*> seen_;
};

} // namespace

bool mergesAlikeInAllThreads(const PlannerContext& context, const DeclRefExpr* use, ArrayRef<const Stmt*> factors) {
    using Also = Search::Also;
    if (llvm::any_of(factors, [&](const Stmt* factor) { return Search(context, Also::Everything).differs(factor); }))
        return false;
    const OMPExecutableDirective* section = context.index.enclosingDirective(use);
    // Otherwise it is in a merge's guard, and the merge's own uses are asked about too.
    if (!isa_and_nonnull<OMPCriticalDirective, OMPAtomicDirective>(section))
        return true;
    for (const Stmt* outer = section; outer != nullptr && !context.index.contains(outer, &context.directive);
         outer = context.index.parent(outer))
        if (const auto* loop = dyn_cast<ForStmt>(outer);
            loop && Search(context, Also::Nothing).differs(loop->getCond()))
            return false;
    const bool picksTarget = anyStatement(section, [&](const Stmt* part) {
        const auto* assignment = dyn_cast<BinaryOperator>(part);
        return assignment != nullptr && assignment->isAssignmentOp() &&
               Search(context, Also::Parameters).differs(assignment->getLHS());
    });
    return !picksTarget && !Search(context, Also::Nothing).differs(section) &&
           !Search(context, Also::OtherLoops).isGuarded(section);
}

} // namespace aira
