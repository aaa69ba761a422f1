#include "plan/effects.hpp"

#include "kernel/syntax_index.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

namespace aira {

using namespace clang;

namespace {

constexpr unsigned kMaxCallDepth = 64;
constexpr unsigned kMaxLookups = 256; ///< Expressions to look at on the way to one place.
constexpr size_t kMaxSteps = 12;

using MaybePlace = std::optional<Place>;

MaybePlace extended(MaybePlace place, ArrayRef<const FieldDecl*> steps) {
    if (place)
        llvm::append_range(place->steps, steps.take_front(kMaxSteps - place->steps.size()));
    return place;
}

MaybePlace behind(MaybePlace pointer) {
    const FieldDecl* const through = nullptr;
    return extended(std::move(pointer), through);
}

/// A call or a construction.
struct Call {
    const FunctionDecl* callee = nullptr;
    const FunctionDecl* definition = nullptr; ///< Null where what runs is not in this file.
    const Expr* object = nullptr;
    ArrayRef<const Expr*> arguments;

    static std::optional<Call> in(const Stmt* statement) {
        Call call;
        if (const auto* construction = dyn_cast<CXXConstructExpr>(statement)) {
            call.callee = construction->getConstructor();
            call.arguments = {construction->getArgs(), construction->getNumArgs()};
        } else if (const auto* plain = dyn_cast<CallExpr>(statement)) {
            call.callee = plain->getDirectCallee();
            call.arguments = {plain->getArgs(), plain->getNumArgs()};
        }
        if (call.callee == nullptr)
            return std::nullopt;
        const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
        if (const auto* member = dyn_cast<CXXMemberCallExpr>(statement)) {
            call.object = member->getImplicitObjectArgument();
        } else if (isa<CXXOperatorCallExpr>(statement) && method && !method->isExplicitObjectMemberFunction()) {
            call.object = call.arguments.front();
            call.arguments = call.arguments.drop_front();
        }
        if (call.callee->isTrivial() || !call.callee->hasBody(call.definition) || !call.definition->getBody())
            call.definition = nullptr;
        return call;
    }
};

class PlaceFinder {
public:
    /// The object that `expression` names, or of which it is a copy. Nothing for a temporary.
    MaybePlace placeOf(const Expr* expression) {
        if (++lookups_ > kMaxLookups)
            return std::nullopt;
        expression = expression->IgnoreParenCasts();
        if (const auto* bound = dyn_cast<CXXBindTemporaryExpr>(expression))
            return placeOf(bound->getSubExpr());
        if (const auto* reference = dyn_cast<DeclRefExpr>(expression))
            return placeOf(reference->getDecl());
        if (const auto* member = dyn_cast<MemberExpr>(expression))
            return placeOf(*member);
        if (const auto* element = dyn_cast<ArraySubscriptExpr>(expression))
            return targetOf(element->getBase());
        if (const auto* unary = dyn_cast<UnaryOperator>(expression))
            return unary->getOpcode() == UO_Deref ? targetOf(unary->getSubExpr()) : placeOf(unary->getSubExpr());
        if (const auto* choice = dyn_cast<ConditionalOperator>(expression))
            return placeOf(choice->getTrueExpr());
        if (const auto* copy = dyn_cast<CXXConstructExpr>(expression))
            return copy->getConstructor()->isCopyOrMoveConstructor() ? placeOf(copy->getArg(0)) : std::nullopt;
        return expression->isGLValue() ? resultOf(expression) : std::nullopt;
    }

    /// What a pointer points to; for anything else, the same as placeOf().
    MaybePlace targetOf(const Expr* pointer) {
        pointer = pointer->IgnoreParenCasts();
        if (!pointer->getType()->isPointerType() || ++lookups_ > kMaxLookups)
            return placeOf(pointer);
        if (isa<CXXThisExpr>(pointer))
            return Place{};
        if (const auto* address = dyn_cast<UnaryOperator>(pointer); address && address->getOpcode() == UO_AddrOf)
            return placeOf(address->getSubExpr());
        if (const auto* sum = dyn_cast<BinaryOperator>(pointer))
            return targetOf(sum->getLHS()->getType()->isPointerType() ? sum->getLHS() : sum->getRHS());
        if (isa<CallExpr>(pointer) && pointer->isPRValue())
            return resultOf(pointer);
        if (const Expr* first = initialiserOf(namedVariable(pointer)))
            if (MaybePlace target = targetOf(first))
                return target;
        return behind(placeOf(pointer));
    }

    /// A place in the callee's terms, in the caller's.
    MaybePlace outside(const Call& call, const Place& place) {
        const ArrayRef steps = place.steps;
        if (place.root == nullptr) {
            const auto* method = dyn_cast<CXXMethodDecl>(call.definition);
            if (method != nullptr && method->getParent()->isLambda())
                return place;
            return call.object != nullptr ? extended(targetOf(call.object), steps) : std::nullopt;
        }
        if (!isOwn(*call.definition, *place.root))
            return place;
        const auto* parameter = dyn_cast<ParmVarDecl>(place.root);
        if (parameter == nullptr || parameter->getFunctionScopeIndex() >= call.arguments.size() ||
            !isNoticed(*call.definition, place))
            return std::nullopt;
        const Expr* argument = call.arguments[parameter->getFunctionScopeIndex()];
        if (argument->getType()->isPointerType() && !steps.empty())
            return extended(targetOf(argument), steps.drop_front());
        return extended(placeOf(argument), steps);
    }

    /// Whether the caller of `function` can reach it.
    static bool isNoticed(const FunctionDecl& function, const Place& place) {
        if (place.root == nullptr || !isOwn(function, *place.root))
            return true;
        return place.root->getDeclContext() == &function && isa<ParmVarDecl>(place.root) &&
               (place.root->getType()->isReferenceType() || place.isBehindPointer());
    }

private:
    static bool isOwn(const FunctionDecl& function, const VarDecl& variable) {
        return variable.hasLocalStorage() && function.Encloses(variable.getDeclContext());
    }

    static const Expr* initialiserOf(const VarDecl* variable) {
        return variable != nullptr && variable->isLocalVarDecl() ? variable->getInit() : nullptr;
    }

    MaybePlace placeOf(const ValueDecl* declaration) {
        if (const auto* binding = dyn_cast<BindingDecl>(declaration); binding && binding->getBinding())
            return placeOf(binding->getBinding());
        const auto* variable = dyn_cast<VarDecl>(declaration);
        if (variable == nullptr)
            return std::nullopt;
        if (const Expr* first = variable->getType()->isReferenceType() ? initialiserOf(variable) : nullptr)
            if (MaybePlace target = placeOf(first))
                return target;
        return Place{variable->getCanonicalDecl(), {}};
    }

    MaybePlace placeOf(const MemberExpr& member) {
        const auto* field = dyn_cast<FieldDecl>(member.getMemberDecl());
        if (field == nullptr)
            return placeOf(member.getMemberDecl());
        MaybePlace place = targetOf(member.getBase());
        if (!field->getParent()->isUnion())
            place = extended(std::move(place), field);
        return field->getType()->isReferenceType() ? behind(std::move(place)) : place;
    }

    /// What a call's reference or pointer leads to, going by the callee's first `return`.
    MaybePlace resultOf(const Expr* expression) {
        const std::optional<Call> call = Call::in(expression);
        if (!call)
            return std::nullopt;
        if (call->definition == nullptr) { // Such as std::forward, which Clang has built in.
            const Expr* first = call->object != nullptr || call->arguments.empty() ? call->object : call->arguments[0];
            return first != nullptr ? targetOf(first) : std::nullopt;
        }
        const Expr* value = nullptr;
        anyStatement(call->definition->getBody(), [&](const Stmt* statement) {
            const auto* exit = dyn_cast<ReturnStmt>(statement);
            return exit != nullptr && (value = exit->getRetValue()) != nullptr;
        });
        const MaybePlace inside = value == nullptr          ? std::nullopt
                                  : expression->isGLValue() ? placeOf(value)
                                                            : targetOf(value);
        return inside ? outside(*call, *inside) : std::nullopt;
    }

    unsigned lookups_ = 0;
};

/// Takes a callee to use all that its parameters let it.
void addDeclaredEffects(const Call& call, std::set<Effect>& effects) {
    const FunctionDecl& callee = *call.callee;
    const bool harmless = callee.hasAttr<ConstAttr>() || callee.hasAttr<PureAttr>();
    const auto add = [&](const MaybePlace& place, bool writable) {
        if (place)
            effects.insert({*place, writable && !harmless, !callee.isTrivial()});
    };
    if (const auto* method = dyn_cast<CXXMethodDecl>(&callee); method && call.object != nullptr)
        add(PlaceFinder().targetOf(call.object), !method->isConst());
    for (const auto& [parameter, argument] : llvm::zip(callee.parameters(), call.arguments)) {
        const QualType type = parameter->getType();
        if (type->isPointerType())
            add(PlaceFinder().targetOf(argument), !type->getPointeeType().isConstQualified());
        else if (type->isReferenceType())
            add(PlaceFinder().placeOf(argument), !callee.isTrivial() && !type->getPointeeType().isConstQualified());
    }
}

} // namespace

bool Place::overlaps(const Place& other) const {
    const auto [mine, theirs] = std::ranges::mismatch(steps, other.steps);
    if (root != other.root || (mine != steps.end() && theirs != other.steps.end()))
        return false;
    return std::find(mine, steps.end(), nullptr) == steps.end() &&
           std::find(theirs, other.steps.end(), nullptr) == other.steps.end();
}

std::string Place::name() const {
    if (root != nullptr)
        return root->getNameAsString();
    return steps.empty() || steps.front() == nullptr ? "this" : steps.front()->getNameAsString();
}

void Effects::forEachEvaluated(const Stmt* root, llvm::function_ref<void(const Stmt*)> visit) {
    llvm::SmallVector<const Stmt*> pending{root};
    while (!pending.empty()) {
        const Stmt* statement = pending.pop_back_val();
        visit(statement);
        if (!isa<LambdaExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(statement))
            llvm::append_range(pending, writtenChildren(statement));
    }
}

void Effects::forEachEvaluated(const FunctionDecl& definition, llvm::function_ref<void(const Stmt*)> visit) {
    forEachEvaluated(definition.getBody(), visit);
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&definition))
        for (const CXXCtorInitializer* initialiser : constructor->inits())
            forEachEvaluated(initialiser->getInit(), visit);
}

std::set<Effect> Effects::of(const Stmt* statement) {
    std::set<Effect> effects;
    const auto add = [&](const Expr* operand, bool writes) {
        if (MaybePlace place = PlaceFinder().placeOf(operand))
            effects.insert({std::move(*place), writes, false});
    };
    if (const auto* load = dyn_cast<ImplicitCastExpr>(statement); load && load->getCastKind() == CK_LValueToRValue)
        add(load->getSubExpr(), false);
    else if (const auto* binary = dyn_cast<BinaryOperator>(statement); binary && binary->isAssignmentOp())
        add(binary->getLHS(), true);
    else if (const auto* unary = dyn_cast<UnaryOperator>(statement); unary && unary->isIncrementDecrementOp())
        add(unary->getSubExpr(), true);

    const std::optional<Call> call = Call::in(statement);
    if (call && (call->definition == nullptr || depth_ == kMaxCallDepth))
        addDeclaredEffects(*call, effects);
    else if (call)
        for (const Effect& inside : ofFunction(*call->definition))
            if (MaybePlace place = PlaceFinder().outside(*call, inside.place))
                effects.insert({std::move(*place), inside.writes, inside.guessed});
    return effects;
}

const std::set<Effect>& Effects::ofFunction(const FunctionDecl& definition) {
    const auto [entry, isNew] = functions_.try_emplace(&definition);
    if (!isNew)
        return entry->second;
    std::set<Effect> effects;
    const auto add = [&](const Stmt* statement) {
        for (const Effect& effect : of(statement))
            if (PlaceFinder::isNoticed(definition, effect.place))
                effects.insert(effect);
    };
    ++depth_;
    forEachEvaluated(definition, add);
    --depth_;
    return entry->second = std::move(effects);
}

} // namespace aira
