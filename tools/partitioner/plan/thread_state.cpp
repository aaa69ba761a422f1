#include "plan/thread_state.hpp"

#include "plan/merges.hpp"
#include "plan/uniform_merges.hpp"
#include "plan/variable_uses.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

#include <set>

namespace aira {

using namespace clang;

namespace {

/// The code in which each thread has its own variables: the region, or the function round an orphaned loop.
const Stmt* teamScope(const PlannerContext& context) {
    return context.region != nullptr ? context.region : context.index.functionBody(&context.directive);
}

bool isThreadLocal(const VarDecl* variable) {
    return variable->getTLSKind() != VarDecl::TLS_None ||
           variable->getMostRecentDecl()->hasAttr<OMPThreadPrivateDeclAttr>();
}

bool regionLists(const PlannerContext& context, const VarDecl* variable, OpenMPClauseKind kind) {
    return context.region != nullptr && clauseListing(*context.region, variable, kind) != nullptr;
}

bool declaredInScope(const PlannerContext& context, const VarDecl* variable) {
    return context.index.contains(teamScope(context), context.index.declaration(variable));
}

/// The values assigned to `variable` in the team's scope. A null entry stands for any other change.
std::vector<const Expr*> definitions(const PlannerContext& context, const VarDecl* variable) {
    std::vector<const Expr*> values;
    const Stmt* scope = teamScope(context);
    if (variable->hasInit() && declaredInScope(context, variable))
        values.push_back(variable->getInit());
    for (const DeclRefExpr* reference : context.index.references(variable)) {
        const Use use = context.index.contains(scope, reference) ? useOf(context.index, reference) : Use::None;
        if (use == Use::None || use == Use::Read)
            continue;
        const auto* assignment = dyn_cast<BinaryOperator>(context.index.parent(reference));
        values.push_back(use == Use::Write && assignment != nullptr ? assignment->getRHS() : nullptr);
    }
    return values;
}

/// Whether `reference` puts the variable's address, or with `value` its value, into another variable.
bool keepsAddress(const SyntaxIndex& index, const DeclRefExpr* reference, bool value) {
    const Stmt* user = index.parent(reference);
    while (isa_and_nonnull<CastExpr, ParenExpr>(user) ||
           (isa_and_nonnull<UnaryOperator, BinaryOperator>(user) && cast<Expr>(user)->getType()->isPointerType() &&
            !(isa<BinaryOperator>(user) && cast<BinaryOperator>(user)->isAssignmentOp())))
        user = index.parent(user);
    const bool stored = isa_and_nonnull<DeclStmt, InitListExpr>(user) ||
                        (isa_and_nonnull<BinaryOperator>(user) && cast<BinaryOperator>(user)->isAssignmentOp());
    return stored && useOf(index, reference) == (value ? Use::Read : Use::Escape);
}

/// Whether `use` frees or measures a buffer, without looking into it.
bool ignoresContents(const SyntaxIndex& index, const Stmt* use) {
    const Stmt* user = index.parent(use);
    while (isa<CastExpr, ParenExpr>(user) || (isa<MemberExpr>(user) && isa<CXXMemberCallExpr>(index.parent(user))))
        user = index.parent(user);
    return isa<CXXDeleteExpr>(user) || calleeName(user) == "free" ||
           (calleeName(user) == "size" && namedVariable(use)->getType()->getAsCXXRecordDecl() != nullptr &&
            namedVariable(use)->getType()->getAsCXXRecordDecl()->isInStdNamespace());
}

/// Whether the section only folds values into shared variables: it prints nothing, and tells its thread nothing.
bool onlyMerges(const PlannerContext& context, const OMPExecutableDirective& section) {
    const SyntaxIndex& index = context.index;
    return !anyStatement(&section, [&](const Stmt* statement) {
        if (const auto* call = dyn_cast<CallExpr>(statement)) {
            const auto* overloaded = dyn_cast<CXXOperatorCallExpr>(call);
            return (overloaded == nullptr || !overloaded->isAssignmentOp()) && !isRepeatable(call);
        }
        const auto* assignment = dyn_cast<BinaryOperator>(statement);
        if (assignment == nullptr || !assignment->isAssignmentOp())
            return false;
        if (const VarDecl* target = rootVariable(assignment->getLHS()); target && isThreadPrivate(context, target))
            return !index.contains(&section, index.declaration(target)) && !laterUses(index, &section, target).empty();
        // `partial[thread] = sum` keeps the threads' values apart.
        return anyStatement(assignment->getLHS(), [&](const Stmt* part) {
            const VarDecl* subscript = isa<DeclRefExpr>(part) ? namedVariable(part) : nullptr;
            const auto* step = dyn_cast<UnaryOperator>(part);
            return calleeName(part) == "omp_get_thread_num" || (step != nullptr && step->isIncrementDecrementOp()) ||
                   (subscript != nullptr && derivationFromThreadNumber(context, subscript) != nullptr);
        });
    });
}

bool isInMerge(const PlannerContext& context, const Stmt* use) {
    const OMPExecutableDirective* section = context.index.enclosingDirective(use);
    return isa_and_nonnull<OMPCriticalDirective, OMPAtomicDirective>(section) && onlyMerges(context, *section);
}

/// Whether `use` is in the test of an `if` that guards nothing but a merge, as in `if (mine < best) critical ...`.
bool guardsMerge(const PlannerContext& context, const Stmt* use) {
    while (isa<Expr>(use))
        use = context.index.parent(use);
    const auto* test = dyn_cast<IfStmt>(use);
    const auto* section = test != nullptr && test->getElse() == nullptr
                              ? dyn_cast<OMPExecutableDirective>(test->getThen()->IgnoreContainers())
                              : nullptr;
    return section != nullptr && section->hasAssociatedStmt() && isInMerge(context, section->getRawStmt());
}

/// Whether `use` is in a worksharing loop that fills `variable` itself, in places that do not follow its counter. Any
/// thread may get any iteration, so such a loop cannot count on what an earlier one left there.
bool isScratchUse(const SyntaxIndex& index, const Stmt* use, const VarDecl* variable) {
    const OMPExecutableDirective* loop = enclosingWorksharing(index, use);
    const auto* outermost = loop != nullptr ? dyn_cast<ForStmt>(loop->getRawStmt()->IgnoreContainers()) : nullptr;
    if (outermost == nullptr || outermost->getInc() == nullptr)
        return false;
    const VarDecl* counter = nullptr;
    anyStatement(outermost->getInc(), [&](const Stmt* part) { return (counter = namedVariable(part)) != nullptr; });
    const bool distributed = anyStatement(loop, [&](const Stmt* statement) {
        const auto* element = dyn_cast<ArraySubscriptExpr>(statement);
        return element != nullptr && rootVariable(element) == variable &&
               anyStatement(element->getIdx(), [&](const Stmt* part) { return namedVariable(part) == counter; });
    });
    return !distributed && llvm::any_of(index.references(variable), [&](const DeclRefExpr* other) {
        return index.contains(loop, other) && (useOf(index, other) == Use::Write || useOf(index, other) == Use::Escape);
    });
}

/// Whether the statement that assigns `value` runs in every thread before the loop.
bool precedesLoop(const PlannerContext& context, const Expr* value) {
    const Stmt* statement = context.index.parent(value);
    const Stmt* block = context.index.parent(statement);
    if (!isa_and_nonnull<CompoundStmt>(block))
        return false;
    const auto siblings = writtenChildren(block);
    return std::any_of(llvm::find(siblings, statement), siblings.end(),
                       [&](const Stmt* sibling) { return context.index.contains(sibling, &context.directive); });
}

/// Whether the name of `variable` could mean another variable where the loop is.
bool mayBeHidden(const PlannerContext& context, const VarDecl* variable) {
    return anyStatement(teamScope(context), [&](const Stmt* statement) {
        const auto* group = dyn_cast<DeclStmt>(statement);
        return group != nullptr && llvm::any_of(group->decls(), [&](const Decl* other) {
                   return other != variable && isa<VarDecl>(other) &&
                          cast<VarDecl>(other)->getName() == variable->getName();
               });
    });
}

} // namespace

bool isThreadPrivate(const PlannerContext& context, const VarDecl* variable) {
    if (isThreadLocal(variable))
        return true;
    if (!context.isTeamLoop())
        return false;
    using namespace llvm::omp;
    if (regionLists(context, variable, OMPC_private) || regionLists(context, variable, OMPC_firstprivate) ||
        regionLists(context, variable, OMPC_reduction))
        return true;
    // A reference leads to somebody else's object. libaira checks that it is the same one in every thread.
    return variable->hasLocalStorage() && !variable->getType()->isReferenceType() &&
           (declaredInScope(context, variable) ||
            (context.region == nullptr && isa<ParmVarDecl>(variable) &&
             variable->getDeclContext() == dyn_cast<DeclContext>(context.index.owner(&context.directive))));
}

bool startsEmpty(const PlannerContext& context, const VarDecl* variable) {
    const SyntaxIndex& index = context.index;
    const auto* construction = dyn_cast_or_null<CXXConstructExpr>(variable->getInit());
    const bool initialised = variable->hasInit() && (construction == nullptr || construction->getNumArgs() != 0 ||
                                                     !construction->getConstructor()->isTrivial() ||
                                                     construction->requiresZeroInitialization());
    const bool fresh = declaredInScope(context, variable) && variable->hasLocalStorage()
                           ? !initialised
                           : regionLists(context, variable, llvm::omp::OMPC_private) &&
                                 variable->getType().isTrivialType(index.context());
    if (!fresh)
        return false;
    std::set<const Stmt*> checked;
    const Stmt* scope = teamScope(context);
    const bool sharedWithOtherLoops = llvm::any_of(index.references(variable), [&](const DeclRefExpr* reference) {
        return index.contains(scope, reference) && !index.contains(&context.directive, reference) &&
               useOf(index, reference) != Use::None;
    });
    return !sharedWithOtherLoops || llvm::all_of(index.references(variable), [&](const DeclRefExpr* reference) {
        return !index.contains(scope, reference) || useOf(index, reference) == Use::None ||
               !checked.insert(index.enclosingDirective(reference)).second || isScratchUse(index, reference, variable);
    });
}

bool ownsMemory(const PlannerContext& context, const VarDecl* variable) {
    if (const CXXRecordDecl* record = variable->getType()->getAsCXXRecordDecl())
        return record->isInStdNamespace() &&
               llvm::is_contained({"vector", "valarray", "unique_ptr"}, record->getName());
    const auto values =
        variable->getType()->isPointerType() ? definitions(context, variable) : std::vector<const Expr*>();
    if (values.size() != 1 || values.front() == nullptr)
        return false;
    const Expr* value = values.front()->IgnoreParenCasts();
    return isa<CXXNewExpr>(value) ||
           llvm::is_contained({"malloc", "calloc", "aligned_alloc", "alloca", "__builtin_alloca"}, calleeName(value));
}

Afterwards fateInThreads(const PlannerContext& context, const VarDecl* variable, std::string& merge) {
    const SyntaxIndex& index = context.index;
    if (!variable->hasLocalStorage() && variable->isExternallyVisible() &&
        !regionLists(context, variable, llvm::omp::OMPC_private) &&
        !regionLists(context, variable, llvm::omp::OMPC_reduction))
        return Afterwards::Used;
    const bool threadLocal = isThreadLocal(variable);
    const bool pointsToOwn = variable->getType()->isPointerType() && ownsMemory(context, variable);
    for (const DeclRefExpr* reference : index.references(variable))
        if (!index.contains(&context.directive, reference) && keepsAddress(index, reference, pointsToOwn))
            return Afterwards::Used;
    std::set<const Stmt*> scratchLoops;
    if (regionLists(context, variable, llvm::omp::OMPC_reduction))
        merge =
            operatorOf(*cast<OMPReductionClause>(clauseListing(*context.region, variable, llvm::omp::OMPC_reduction)));
    for (const DeclRefExpr* use : laterUses(index, &context.directive, variable)) {
        if ((!threadLocal && !index.contains(teamScope(context), use)) || ignoresContents(index, use))
            continue;
        const Stmt* loop = index.enclosingDirective(use);
        if (variable->getType()->isArrayType() &&
            (scratchLoops.contains(loop) ||
             (isScratchUse(index, use, variable) && isScratchUse(index, context.directive.getRawStmt(), variable)))) {
            scratchLoops.insert(loop);
            continue;
        }
        if (!isInMerge(context, use) && !guardsMerge(context, use))
            return Afterwards::Used;
        std::vector<const Stmt*> factors;
        const std::string found = mergeOperator(index, use, factors);
        if (found.empty() || !mergesAlikeInAllThreads(context, use, factors) ||
            (found != kCopyMerge && !merge.empty() && merge != kCopyMerge && merge != found))
            return Afterwards::Used;
        merge = found != kCopyMerge || merge.empty() ? found : merge;
    }
    return merge.empty() ? Afterwards::Dead : Afterwards::Merged;
}

const Expr* derivationFromThreadNumber(const PlannerContext& context, const VarDecl* variable) {
    if (!context.isTeamLoop() || !variable->hasLocalStorage() || !variable->getType()->isScalarType() ||
        !isThreadPrivate(context, variable))
        return nullptr;
    const auto values = definitions(context, variable);
    if (values.size() != 1 || values.front() == nullptr || !isRepeatable(values.front()) ||
        !precedesLoop(context, values.front()))
        return nullptr;
    bool fromNumber = false;
    const bool unstable = anyStatement(values.front(), [&](const Stmt* part) {
        fromNumber |= calleeName(part) == "omp_get_thread_num";
        const VarDecl* operand = isa<DeclRefExpr>(part) ? namedVariable(part) : nullptr;
        if (operand == nullptr)
            return false;
        if (operand == variable || mayBeHidden(context, operand))
            return true;
        if (!operand->getType()->isScalarType())
            return false;
        const auto changes = definitions(context, operand);
        if (changes.empty())
            return false;
        if (changes.size() != 1 || changes.front() == nullptr || !declaredInScope(context, operand) ||
            operand->getInit() != changes.front()) {
            const bool number = changes.size() == 1 && changes.front() != nullptr &&
                                calleeName(changes.front()->IgnoreParenCasts()) == "omp_get_thread_num";
            fromNumber |= number;
            return !number;
        }
        fromNumber |= derivationFromThreadNumber(context, operand) != nullptr;
        return false;
    });
    return fromNumber && !unstable ? values.front() : nullptr;
}

} // namespace aira
