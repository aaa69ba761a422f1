#include "plan/captures.hpp"

#include "plan/thread_state.hpp"
#include "plan/variable_uses.hpp"

#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace aira {

using namespace clang;
using namespace llvm::omp;

namespace {

bool usesThis(const Stmt* statement) {
    if (const auto* member = dyn_cast<CXXDependentScopeMemberExpr>(statement))
        return member->isImplicitAccess();
    if (const auto* member = dyn_cast<UnresolvedMemberExpr>(statement))
        return member->isImplicitAccess();
    return isa<CXXThisExpr>(statement);
}

class CaptureFinder {
public:
    CaptureFinder(const PlannerContext& context, const LoopNest& nest, Site& site)
        : context_(context), index_(context.index), nest_(nest), site_(site) {}

    Verdict run() {
        addBounds();
        collect(nest_.body);
        for (const OMPClause* clause : context_.directive.clauses())
            if (isa<OMPReductionClause, OMPPrivateClause, OMPFirstprivateClause, OMPLastprivateClause>(clause))
                for (const Stmt* item : clause->children()) {
                    const VarDecl* variable = rootVariable(cast<Expr>(item));
                    if (variable == nullptr || isa<OMPCapturedExprDecl>(variable))
                        return context_.obstacle(Cause::Clause, "on a class member", clause->getBeginLoc());
                    if (isa<OMPReductionClause>(clause)) // even an untouched one is combined: `x && 1` is 1
                        variables_.insert(variable);
                }
        for (size_t level = 0; level < site_.loops.size(); ++level)
            if (site_.loops[level].declaration.empty())
                variables_.insert(nest_.counters[level]);
        for (const VarDecl* variable : variables_)
            if (Verdict verdict = add(variable))
                return verdict;
        if (usesThis_)
            addExtent("this", "this");
        return std::nullopt;
    }

private:
    unsigned addLocal(const std::string& name) {
        Capture& capture = site_.plan.captures.emplace_back();
        capture.name = name;
        capture.afterwards = Afterwards::Dead;
        return site_.plan.captures.size() - 1;
    }

    void addBounds() {
        for (size_t level = 0; level < site_.loops.size(); ++level) {
            site_.plan.countSlots.push_back(addLocal(site_.local("count", level)));
            if (!site_.loops[level].constantLower)
                addLocal(site_.local("lower", level));
            if (!site_.loops[level].constantStep)
                addLocal(site_.local("step", level));
        }
        if (site_.loops.empty())
            site_.plan.countSlots.push_back(addLocal(site_.local("count", 0)));
        if (!site_.chunk.empty())
            site_.plan.chunkSlot = addLocal(site_.local("chunk"));
    }

    void addExtent(const std::string& name, const std::string& expression) {
        Capture& capture = site_.plan.captures.emplace_back();
        capture.name = name;
        capture.sharing = Sharing::Extent;
        capture.passing = Passing::Copy;
        capture.expression = expression;
    }

    /// Innermost first, so that each length brings in one unknown.
    void addExtents(const std::string& object, QualType type) {
        if (!type->isVariablyModifiedType() || (!type->isPointerType() && !type->isArrayType()))
            return;
        const std::string element = object + "[0]";
        addExtents(element,
                   type->isPointerType() ? type->getPointeeType() : type->getAsArrayTypeUnsafe()->getElementType());
        if (type->isVariableArrayType())
            addExtent("the length of " + object,
                      "sizeof(" + element + ") ? sizeof(" + object + ") / sizeof(" + element + ") : 0");
    }

    void collect(const Stmt* code) {
        forEachStatement(code, [&](const Stmt* statement) {
            usesThis_ |= usesThis(statement);
            const auto* reference = dyn_cast<DeclRefExpr>(statement);
            const VarDecl* variable = namedVariable(reference);
            if (variable == nullptr || reference->isNonOdrUse() == NOUR_Constant || variable->isImplicit() ||
                !seen_.insert(variable).second || isInside(variable))
                return;
            const Expr* derivation = isListed(variable) ? nullptr : derivationFromThreadNumber(context_, variable);
            if (derivation == nullptr) {
                variables_.insert(variable);
                return;
            }
            collect(derivation);
            const std::string name = variable->getName().str();
            site_.derived.push_back("__typeof__(" + name + ") " + name + " = " +
                                    context_.text.spell(derivation->getSourceRange()) + ";");
        });
    }

    /// Whether `variable` is declared in the construct: as a local, or as a parameter or capture of a lambda.
    [[nodiscard]] bool isInside(const VarDecl* variable) const {
        if (const Stmt* declaration = index_.declaration(variable))
            return index_.contains(&context_.directive, declaration);
        return anyStatement(nest_.body, [&](const Stmt* statement) {
            if (const auto* handler = dyn_cast<CXXCatchStmt>(statement))
                return handler->getExceptionDecl() == variable;
            const auto* lambda = dyn_cast<LambdaExpr>(statement);
            return lambda != nullptr && variable->getDeclContext() == lambda->getCallOperator();
        });
    }

    [[nodiscard]] const OMPClause* clause(const VarDecl* variable, OpenMPClauseKind kind) const {
        return clauseListing(context_.directive, variable, kind);
    }

    [[nodiscard]] bool isCounter(const VarDecl* variable) const {
        return llvm::is_contained(nest_.counters, variable) || llvm::is_contained(nest_.serialCounters, variable);
    }

    [[nodiscard]] bool isListed(const VarDecl* variable) const {
        return isCounter(variable) || clause(variable, OMPC_private) || clause(variable, OMPC_firstprivate) ||
               clause(variable, OMPC_lastprivate) || clause(variable, OMPC_reduction);
    }

    [[nodiscard]] bool isDeadAfterwards(const VarDecl* variable, const Capture& capture) const {
        if (!variable->hasLocalStorage())
            return isStaticTemporary(index_, variable);
        return !capture.aliased && !isReadByClause(index_, &context_.directive, variable) &&
               laterUses(index_, &context_.directive, variable).empty();
    }

    Verdict describeReduction(const VarDecl* variable, const OMPReductionClause& reduction, Capture& capture) const {
        capture.sharing = Sharing::Reduction;
        capture.reduction = operatorOf(reduction);
        capture.elementwise =
            variable->getType().getNonReferenceType()->isArrayType() ||
            llvm::none_of(reduction.varlists(), [&](const Expr* e) { return namedVariable(e) == variable; });
        capture.written = !capture.elementwise;
        if (reduction.getQualifierLoc())
            capture.reduction.insert(0, context_.text.spell(reduction.getQualifierLoc().getSourceRange()));
        if (reduction.getModifier() != OMPC_REDUCTION_unknown && reduction.getModifier() != OMPC_REDUCTION_default)
            return context_.obstacle(Cause::Clause, "reduction with a modifier", reduction.getBeginLoc());
        return std::nullopt;
    }

    Verdict describeSharing(const VarDecl* variable, Capture& capture) const {
        const bool last = clause(variable, OMPC_lastprivate) != nullptr && !isCounter(variable);
        const auto* defaults = context_.directive.getSingleClause<OMPDefaultClause>();
        const QualType type = variable->getType().getNonReferenceType();
        if (const OMPClause* reduction = clause(variable, OMPC_reduction)) {
            if (isDeadAfterwards(variable, capture))
                capture.afterwards = Afterwards::Dead;
            return describeReduction(variable, *cast<OMPReductionClause>(reduction), capture);
        }
        if (isListed(variable)) {
            capture.sharing = clause(variable, OMPC_firstprivate) ? Sharing::FirstPrivate : Sharing::Private;
            capture.afterwards = last ? Afterwards::Used : Afterwards::Dead;
            capture.ownsMemory = type->isRecordType() && ownsMemory(context_, variable);
            capture.checked = !site_.chunk.empty() ||
                              (type->isDependentType() ? !type->isArrayType() : !type.isTrivialType(index_.context()));
            if (!type->isDependentType() && type.isDestructedType() != QualType::DK_none &&
                (!capture.ownsMemory || last || capture.sharing == Sharing::Private))
                return context_.obstacle(Cause::Clause, "on '" + capture.name + "', whose copies have destructors",
                                         context_.directive.getBeginLoc());
        } else if (isThreadPrivate(context_, variable)) {
            capture.afterwards = fateInThreads(context_, variable, capture.reduction);
            const bool empty = startsEmpty(context_, variable) && !type->isScalarType();
            capture.sharing = empty ? Sharing::Private : Sharing::ThreadPrivate;
            capture.afterwards = empty ? Afterwards::Dead : capture.afterwards;
            capture.checked = !site_.chunk.empty();
            capture.ownsMemory = ownsMemory(context_, variable);
        } else if (defaults != nullptr && defaults->getDefaultKind() != OMP_DEFAULT_shared &&
                   defaults->getDefaultKind() != OMP_DEFAULT_none && clause(variable, OMPC_shared) == nullptr) {
            return context_.obstacle(Cause::Clause, "default(private)", defaults->getBeginLoc());
        } else if (isDeadAfterwards(variable, capture)) {
            capture.afterwards = Afterwards::Dead;
        }
        return std::nullopt;
    }

    Verdict add(const VarDecl* variable) {
        const QualType type = variable->getType();
        Capture capture;
        capture.name = variable->getName();
        capture.aliased = type->isReferenceType() || type->isArrayType();
        bool escapes = false;
        for (const DeclRefExpr* reference : index_.references(variable)) {
            const Use use = useOf(index_, reference);
            const bool inside = index_.contains(nest_.body, reference);
            escapes |= use == Use::Escape;
            capture.aliased |= use == Use::Escape && !inside;
            capture.written |= inside && use != Use::None && use != Use::Read && !type.isConstQualified();
        }
        if (variable->isParameterPack() || isa<DecompositionDecl>(variable))
            return context_.obstacle(Cause::Unsupported, "the parameter pack '" + capture.name + "'",
                                     variable->getLocation());
        if (Verdict verdict = describeSharing(variable, capture))
            return verdict;
        // Device code finds globals by name. One that the loop assigns to may be a temporary or a result, though.
        if (variable->isFileVarDecl() || variable->isLocalExternDecl()) {
            if (capture.sharing == Sharing::Shared && (!capture.written || type->isArrayType()))
                return std::nullopt;
            if (!variable->getDeclContext()->getRedeclContext()->isTranslationUnit())
                capture.name = spelledName(variable);
        }

        const bool scalar = type->isScalarType() && !type->isAtomicType() && !type.isVolatileQualified();
        if (capture.sharing == Sharing::Private && capture.afterwards == Afterwards::Dead)
            capture.passing = Passing::Nothing;
        else if (scalar && variable->hasLocalStorage() && !escapes)
            capture.passing = Passing::Copy;
        addExtents(capture.name, type.getNonReferenceType());
        site_.plan.captures.push_back(std::move(capture));
        return std::nullopt;
    }

    /// As the loop writes it, with any namespace or class.
    [[nodiscard]] std::string spelledName(const VarDecl* variable) const {
        for (const DeclRefExpr* reference : index_.references(variable))
            if (index_.contains(nest_.body, reference) && reference->hasQualifier())
                return context_.text.spell(reference->getSourceRange());
        return variable->getName().str();
    }

    const PlannerContext& context_;
    const SyntaxIndex& index_;
    const LoopNest& nest_;
    Site& site_;
    llvm::SetVector<const VarDecl*> variables_;
    llvm::SmallPtrSet<const VarDecl*, 16> seen_;
    bool usesThis_ = false;
};

} // namespace

Verdict findCaptures(const PlannerContext& context, const LoopNest& nest, Site& site) {
    return CaptureFinder(context, nest, site).run();
}

} // namespace aira
