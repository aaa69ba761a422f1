#include "plan/variable_uses.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/ExprOpenMP.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>

namespace aira {

using namespace clang;

namespace {

/// Whether `outer` names the same object as `inner`, or a part of it.
bool selectsPart(const SyntaxIndex& index, const Stmt* outer, const Expr* inner) {
    if (const auto* member = dyn_cast<MemberExpr>(outer))
        return !member->isArrow() && isa<FieldDecl>(member->getMemberDecl());
    if (const auto* cast = dyn_cast<ImplicitCastExpr>(outer))
        return cast->getCastKind() == CK_ArrayToPointerDecay && isa_and_nonnull<ArraySubscriptExpr>(index.parent(cast));
    if (isa<ArraySubscriptExpr>(outer))
        return inner->IgnoreImpCasts()->getType()->isArrayType() &&
               (inner->isGLValue() == inner->getType()->isArrayType());
    return isa<ParenExpr>(outer);
}

/// Whether `statement` gives all of `variable` a value that does not depend on the old one, whenever it is reached.
bool overwrites(const Stmt* statement, const VarDecl* variable) {
    if (const auto* loop = dyn_cast_or_null<ForStmt>(statement))
        return overwrites(loop->getInit(), variable);
    if (const auto* group = dyn_cast_or_null<DeclStmt>(statement))
        return !variable->isStaticLocal() && llvm::is_contained(group->decls(), variable);
    const auto* binary = dyn_cast_or_null<BinaryOperator>(statement);
    if (binary != nullptr && binary->isCommaOp())
        return overwrites(binary->getLHS(), variable) || overwrites(binary->getRHS(), variable);
    return binary != nullptr && binary->getOpcode() == BO_Assign && namedVariable(binary->getLHS()) == variable;
}

bool mayFollow(const SyntaxIndex& index, const Stmt* construct, const Stmt* use, const VarDecl* variable) {
    for (const Stmt* outer = index.parent(use); outer != nullptr; use = outer, outer = index.parent(outer)) {
        if (isa<LambdaExpr>(outer) && !index.contains(outer, construct))
            return true;
        if (const auto* directive = dyn_cast<OMPExecutableDirective>(outer))
            if (clauseListing(*directive, variable, llvm::omp::OMPC_private) != nullptr)
                return false;
        if (isa<CompoundStmt>(outer)) {
            const auto siblings = writtenChildren(outer);
            for (auto earlier = std::next(llvm::find(llvm::reverse(siblings), use)); earlier != siblings.rend();
                 ++earlier) {
                if (index.contains(*earlier, construct))
                    return true;
                if (overwrites(*earlier, variable) && !isa_and_nonnull<SwitchStmt>(index.parent(outer)))
                    return false;
            }
        } else if (index.contains(outer, construct)) {
            if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, LambdaExpr, CXXTryStmt>(outer))
                return true;
        } else if (const auto* loop = dyn_cast<ForStmt>(outer); loop && use != loop->getInit()) {
            if (overwrites(loop, variable))
                return false;
        }
    }
    return false;
}

/// Whether other code can run in the middle of this, or a jump can enter it.
bool isInterruptible(const Stmt* code) {
    return anyStatement(code, [](const Stmt* statement) {
        if (const auto* call = dyn_cast<CallExpr>(statement))
            return !isRepeatable(call);
        if (const auto* group = dyn_cast<DeclStmt>(statement))
            return llvm::any_of(group->decls(), [](const Decl* one) { return one->hasAttr<CleanupAttr>(); });
        return isa<OMPExecutableDirective, SwitchCase, LabelStmt, AsmStmt>(statement);
    });
}

bool followsAssignment(const SyntaxIndex& index, const Stmt* use, const VarDecl* variable) {
    for (const Stmt* outer = index.parent(use); outer != nullptr; use = outer, outer = index.parent(outer)) {
        const auto* loop = dyn_cast<ForStmt>(outer);
        if (!isa<CompoundStmt>(outer) && isInterruptible(outer))
            return false;
        if (loop != nullptr && use != loop->getInit() && overwrites(loop, variable))
            return true;
        if (!isa<CompoundStmt>(outer))
            continue;
        const auto siblings = writtenChildren(outer);
        for (auto earlier = std::next(llvm::find(llvm::reverse(siblings), use)); earlier != siblings.rend();
             ++earlier) {
            if (isInterruptible(*earlier))
                return false;
            if (overwrites(*earlier, variable))
                return true;
        }
    }
    return false;
}

bool dependsOnVariable(const Stmt* code, const VarDecl* variable) {
    return code != nullptr && anyStatement(code, [&](const Stmt* part) {
               const VarDecl* named = namedVariable(part);
               return named == variable ||
                      (isa_and_nonnull<OMPCapturedExprDecl>(named) && dependsOnVariable(named->getInit(), variable));
           });
}

bool isRepeatableCode(const Stmt* code, unsigned depth);

bool isObserver(StringRef name) {
    return llvm::is_contained({"size",  "length",   "begin",      "end",       "cbegin",     "cend",      "rbegin",
                               "rend",  "data",     "front",      "back",      "min",        "max",       "abs",
                               "ssize", "distance", "operator[]", "operator*", "operator->", "operator+", "operator-"},
                              name);
}

bool isRepeatableFunction(const FunctionDecl& callee, unsigned depth) {
    const std::string name = callee.getNameAsString();
    const ASTContext& context = callee.getASTContext();
    if (name.starts_with("omp_get_") || callee.hasAttr<ConstAttr>() || callee.hasAttr<PureAttr>() ||
        (callee.getBuiltinID() != 0 && context.BuiltinInfo.isConstWithoutErrnoAndExceptions(callee.getBuiltinID())))
        return true;
    if (context.getSourceManager().isInSystemHeader(callee.getLocation()))
        return isObserver(name) || callee.isConstexpr();
    const auto* method = dyn_cast<CXXMethodDecl>(&callee);
    constexpr unsigned kMaxDepth = 6;
    return depth < kMaxDepth && callee.getBody() != nullptr && (method == nullptr || !method->isVirtual()) &&
           isRepeatableCode(callee.getBody(), depth + 1);
}

/// Adds the members called `name` of all the classes in `scope`, with templates as they are written.
void findMembers(const DeclContext& scope, DeclarationName name, std::vector<const ValueDecl*>& found) {
    for (const Decl* declaration : scope.decls()) {
        if (const auto* pattern = dyn_cast<TemplateDecl>(declaration); pattern && pattern->getTemplatedDecl())
            declaration = pattern->getTemplatedDecl();
        if (const auto* value = dyn_cast<ValueDecl>(declaration);
            value && value->getDeclName() == name && value->isCXXClassMember())
            found.push_back(value);
        const auto* record = dyn_cast<CXXRecordDecl>(declaration);
        if (isa<DeclContext>(declaration) &&
            (record == nullptr || record->getTemplateInstantiationPattern() == nullptr))
            findMembers(*cast<DeclContext>(declaration), name, found);
    }
}

/// In a template, `grid.rows()` could call any member of that name.
bool isRepeatableMember(const CXXDependentScopeMemberExpr& member, unsigned depth) {
    const Decl* known = nullptr; // Any will do, to lead to the translation unit.
    anyStatement(&member, [&](const Stmt* part) {
        if (const auto* reference = dyn_cast<DeclRefExpr>(part))
            known = reference->getDecl();
        else if (const auto* self = dyn_cast<CXXThisExpr>(part))
            known = self->getType()->getPointeeCXXRecordDecl();
        return known != nullptr;
    });
    std::vector<const ValueDecl*> namesakes;
    if (known != nullptr)
        findMembers(*known->getTranslationUnitDecl(), member.getMember(), namesakes);
    return !namesakes.empty() && llvm::all_of(namesakes, [&](const ValueDecl* namesake) {
        return isa<FunctionDecl>(namesake) && isRepeatableFunction(*cast<FunctionDecl>(namesake), depth);
    });
}

bool isRepeatableCall(const CallExpr* call, unsigned depth) {
    if (const FunctionDecl* callee = call->getDirectCallee())
        return isRepeatableFunction(*callee, depth);
    const auto* member = dyn_cast<CXXDependentScopeMemberExpr>(call->getCallee()->IgnoreParenImpCasts());
    return call->isTypeDependent() &&
           (isObserver(calleeName(call)) || (member != nullptr && isRepeatableMember(*member, depth)));
}

bool isRepeatableCode(const Stmt* code, unsigned depth) {
    const auto isOwn = [&](const Expr* target) {
        const VarDecl* variable = namedVariable(target);
        return depth > 0 && variable != nullptr && variable->hasLocalStorage() &&
               !variable->getType()->isReferenceType();
    };
    return !anyStatement(code, [&](const Stmt* statement) {
        if (const auto* binary = dyn_cast<BinaryOperator>(statement))
            return binary->isAssignmentOp() && !isOwn(binary->getLHS());
        if (const auto* unary = dyn_cast<UnaryOperator>(statement); unary && unary->isIncrementDecrementOp())
            return !isOwn(unary->getSubExpr());
        if (const auto* assignment = dyn_cast<CXXOperatorCallExpr>(statement))
            if (assignment->isAssignmentOp() || assignment->getOperator() == OO_PlusPlus ||
                assignment->getOperator() == OO_MinusMinus)
                return true;
        if (const auto* call = dyn_cast<CallExpr>(statement))
            return !isRepeatableCall(call, depth);
        if (const auto* construction = dyn_cast<CXXConstructExpr>(statement))
            return !construction->getType().isTriviallyCopyableType(construction->getConstructor()->getASTContext());
        if (const auto* value = dyn_cast<Expr>(statement); value && value->getType().isVolatileQualified())
            return true;
        return isa<CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, AsmStmt, AtomicExpr, VAArgExpr, OMPExecutableDirective>(
            statement);
    });
}

} // namespace

Use useOf(const SyntaxIndex& index, const DeclRefExpr* reference) {
    if (reference->isNonOdrUse() == NOUR_Unevaluated)
        return Use::None;
    const Expr* object = reference;
    const Stmt* user = index.parent(object);
    for (; user != nullptr && selectsPart(index, user, object); user = index.parent(user))
        object = cast<Expr>(user);
    if (user == nullptr)
        return Use::Escape;
    if (isa<UnaryExprOrTypeTraitExpr>(user))
        return Use::None;
    if (const auto* conversion = dyn_cast<CastExpr>(user)) {
        if (conversion->getCastKind() == CK_ToVoid)
            return Use::None;
        return conversion->getCastKind() == CK_LValueToRValue ? Use::Read : Use::Escape;
    }
    // In a template, operands that depend on its parameters have no conversions yet.
    const Use operand = object->getType()->isScalarType() ? Use::Read : Use::Escape;
    if (const auto* binary = dyn_cast<BinaryOperator>(user)) {
        if (binary->isAssignmentOp() && binary->getLHS() == object)
            return binary->getOpcode() == BO_Assign ? Use::Write : Use::Update;
        return binary->isCommaOp() ? Use::Escape : operand;
    }
    if (const auto* unary = dyn_cast<UnaryOperator>(user)) {
        if (unary->isIncrementDecrementOp())
            return Use::Update;
        return llvm::is_contained({UO_Minus, UO_Not, UO_LNot, UO_Deref}, unary->getOpcode()) ? operand : Use::Escape;
    }
    return isa<ArraySubscriptExpr>(user) ? operand : Use::Escape;
}

const Expr* subscripted(const Expr* expression) {
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(expression))
        return element->getBase();
    const auto* call = dyn_cast<CXXOperatorCallExpr>(expression);
    return call != nullptr && call->getOperator() == OO_Subscript ? call->getArg(0) : nullptr;
}

const VarDecl* rootVariable(const Expr* expression) {
    for (;;) {
        expression = expression->IgnoreParenCasts();
        if (const Expr* base = subscripted(expression))
            expression = base;
        else if (const auto* section = dyn_cast<ArraySectionExpr>(expression))
            expression = section->getBase();
        else if (const auto* member = dyn_cast<MemberExpr>(expression))
            expression = member->getBase();
        else if (const auto* unary = dyn_cast<UnaryOperator>(expression))
            expression = unary->getSubExpr();
        else
            return namedVariable(expression);
    }
}

const OMPClause* clauseListing(const OMPExecutableDirective& directive, const VarDecl* variable,
                               OpenMPClauseKind kind) {
    for (const OMPClause* clause : directive.clauses())
        if (clause->getClauseKind() == kind)
            for (const Stmt* item : clause->children())
                if (item != nullptr && rootVariable(cast<Expr>(item)) == variable)
                    return clause;
    return nullptr;
}

const OMPExecutableDirective* enclosingWorksharing(const SyntaxIndex& index, const Stmt* statement) {
    const OMPExecutableDirective* construct = index.enclosingDirective(statement);
    while (construct != nullptr && !isOpenMPWorksharingDirective(construct->getDirectiveKind()))
        construct = index.enclosingDirective(construct);
    return construct;
}

std::string operatorOf(const OMPReductionClause& clause) {
    const DeclarationName name = clause.getNameInfo().getName();
    return name.isIdentifier() ? name.getAsString() : getOperatorSpelling(name.getCXXOverloadedOperator());
}

bool isReadByClause(const SyntaxIndex& index, const OMPExecutableDirective* except, const VarDecl* variable) {
    for (const OMPExecutableDirective* directive : index.directives())
        for (const OMPClause* clause : directive->clauses())
            if (directive != except && !isa<OMPPrivateClause, OMPSharedClause>(clause) &&
                llvm::any_of(clause->children(), [&](const Stmt* item) { return dependsOnVariable(item, variable); }))
                return true;
    return false;
}

std::vector<const DeclRefExpr*> laterUses(const SyntaxIndex& index, const Stmt* construct, const VarDecl* variable) {
    const bool jumps = index.hasLabels(construct);
    // Nothing calls main() again, so there even a static variable's uses come in the order of the code.
    const auto* function = dyn_cast<FunctionDecl>(index.owner(construct));
    const Stmt* once = function != nullptr && function->isMain() ? function->getBody() : nullptr;
    std::vector<const DeclRefExpr*> uses;
    for (const DeclRefExpr* reference : index.references(variable)) {
        const Use use = index.contains(construct, reference) ? Use::None : useOf(index, reference);
        const bool ordered = !jumps && (variable->hasLocalStorage() || index.contains(once, reference));
        if (use != Use::None && use != Use::Write && (!ordered || mayFollow(index, construct, reference, variable)))
            uses.push_back(reference);
    }
    return uses;
}

bool isStaticTemporary(const SyntaxIndex& index, const VarDecl* variable) {
    const QualType type = variable->getType();
    // C++ has places that the index does not know, such as default arguments.
    return !index.context().getLangOpts().CPlusPlus && variable->hasGlobalStorage() &&
           !variable->isExternallyVisible() && !variable->hasAttrs() && type->isScalarType() &&
           !type.isVolatileQualified() && !isReadByClause(index, nullptr, variable) &&
           llvm::all_of(index.references(variable), [&](const DeclRefExpr* reference) {
               const Use use = useOf(index, reference);
               return use == Use::None || use == Use::Write ||
                      (use != Use::Escape && followsAssignment(index, reference, variable));
           });
}

bool isRepeatable(const Expr* expression) {
    return isRepeatableCode(expression, 0);
}

std::string calleeName(const Stmt* statement) {
    const auto* call = dyn_cast<CallExpr>(statement);
    if (call == nullptr)
        return {};
    if (const FunctionDecl* callee = call->getDirectCallee())
        return callee->getNameAsString();
    const Expr* callee = call->getCallee()->IgnoreParenImpCasts();
    if (const auto* member = dyn_cast<CXXDependentScopeMemberExpr>(callee))
        return member->getMember().getAsString();
    if (const auto* overloads = dyn_cast<OverloadExpr>(callee))
        return overloads->getName().getAsString();
    return {};
}

} // namespace aira
