#include "plan/evaluation_order.hpp"

#include "kernel/syntax_index.hpp"

#include <clang/AST/ExprCXX.h>

namespace aira {

using namespace clang;

namespace {

/// Whether simplifying real arithmetic may bring a minus sign to the front, which GCC then gets rid of by exchanging
/// operands: -a + b is b - a. Of the functions, only those that it knows pass a sign on.
bool hasSign(const Expr* real) {
    real = real->IgnoreParenCasts();
    if (const auto* unary = dyn_cast<UnaryOperator>(real))
        return unary->getOpcode() == UO_Minus || hasSign(unary->getSubExpr());
    if (const auto* binary = dyn_cast<BinaryOperator>(real))
        return hasSign(binary->getLHS()) || hasSign(binary->getRHS());
    if (const auto* choice = dyn_cast<ConditionalOperator>(real))
        return hasSign(choice->getTrueExpr()) || hasSign(choice->getFalseExpr());
    if (const auto* call = dyn_cast<CallExpr>(real))
        return call->getBuiltinCallee() != 0 && llvm::any_of(call->arguments(), hasSign);
    const VarDecl* constant = namedVariable(real);
    return constant != nullptr && constant->getType().isConstQualified() && constant->getAnyInitializer() != nullptr &&
           anyStatement(constant->getAnyInitializer(), [](const Stmt* part) { return isa<UnaryOperator>(part); });
}

/// GCC rearranges integer arithmetic in many ways, but not what merely puts pieces together, as `high << 32 | low`
/// does.
bool joinsPieces(const Expr* whole) {
    whole = whole->IgnoreParenCasts();
    const auto* binary = dyn_cast<BinaryOperator>(whole);
    if (binary == nullptr)
        return isa<CallExpr>(whole);
    if (isa<IntegerLiteral>(binary->getRHS()->IgnoreParenCasts()))
        return llvm::is_contained({BO_Shl, BO_Shr, BO_And, BO_Rem}, binary->getOpcode()) &&
               isa<CallExpr>(binary->getLHS()->IgnoreParenCasts());
    return llvm::is_contained({BO_Or, BO_Xor, BO_Add}, binary->getOpcode()) && joinsPieces(binary->getLHS()) &&
           joinsPieces(binary->getRHS());
}

/// A guess that a callee writes behind a pointer is too weak to stop `grid->out[i] = compute(grid, i)`, or
/// `cells[i] - weigh(cells, i)`. It does stop arguments, which the compilers take in opposite orders, and what is
/// handed the address of a local variable.
bool isTooWeak(const Effect& change, const Stmt* statement) {
    const VarDecl* root = change.place.root;
    if (!change.guessed || (root != nullptr && change.place.steps.empty() && root->getType()->isScalarType()))
        return false;
    if (const auto* call = dyn_cast<CXXOperatorCallExpr>(statement))
        return call->isAssignmentOp();
    const auto* binary = dyn_cast<BinaryOperator>(statement);
    const bool isLocal = root != nullptr && root->isLocalVarDecl() && !change.place.isBehindPointer();
    return !isa<CallExpr, CXXConstructExpr>(statement) && (!isLocal || (binary != nullptr && binary->isAssignmentOp()));
}

bool clash(const Effect& change, const Effect& other, const Stmt* statement) {
    return change.writes && change.place.overlaps(other.place) &&
           (other.writes || other.guessed || !isTooWeak(change, statement));
}

} // namespace

llvm::SmallVector<const Expr*> OrderChecker::unorderedOperands(const Stmt* statement) const {
    using Operands = llvm::SmallVector<const Expr*>;
    const bool modern = language_.CPlusPlus17; // It fixed the order of assignments, shifts and subscripts.
    if (const auto* call = dyn_cast<CXXOperatorCallExpr>(statement)) {
        const OverloadedOperatorKind kind = call->getOperator();
        const bool ordered =
            call->isAssignmentOp() ||
            llvm::is_contained({OO_LessLess, OO_GreaterGreater, OO_Subscript, OO_AmpAmp, OO_PipePipe, OO_Comma}, kind);
        return modern && ordered ? Operands() : Operands(llvm::drop_begin(call->arguments(), kind == OO_Call ? 1 : 0));
    }
    if (const auto* call = dyn_cast<CallExpr>(statement))
        return Operands(call->arguments());
    if (const auto* construction = dyn_cast<CXXConstructExpr>(statement))
        return construction->isListInitialization() ? Operands() : Operands(construction->arguments());
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(statement); element && !modern)
        return {element->getLHS(), element->getRHS()};
    const auto* binary = dyn_cast<BinaryOperator>(statement);
    if (binary == nullptr || binary->isLogicalOp() || binary->isCommaOp() ||
        (modern && (binary->isAssignmentOp() || binary->isShiftOp())))
        return {};
    return {binary->getLHS(), binary->getRHS()};
}

/// Where it does, `uniform(&seed) * uniform(&seed)` can offload. A test on random expressions holds this to GCC.
bool OrderChecker::keepsCallsInOrder(const Stmt* statement) const {
    const auto* binary = dyn_cast<BinaryOperator>(statement);
    if (binary == nullptr || binary->isAssignmentOp())
        return false;
    const QualType type = binary->getLHS()->getType();
    if (type->isRealFloatingType())
        return !rearranges_ && (binary->isMultiplicativeOp() || !hasSign(binary));
    return binary->getType()->isIntegerType() && joinsPieces(binary);
}

/// Children first, so that a sum of thousands of terms is walked only once.
void OrderChecker::gather(const Stmt* expression) {
    events_.clear();
    std::vector<const Stmt*> parts;
    Effects::forEachEvaluated(expression, [&](const Stmt* part) { parts.push_back(part); });
    for (const Stmt* part : llvm::reverse(parts)) {
        Events& events = events_[part];
        for (const Effect& effect : effects_.of(part))
            events.try_emplace({effect, isa<CallExpr>(part)}, part);
        for (const Stmt* child : writtenChildren(part))
            if (const auto below = events_.find(child); below != events_.end())
                events.insert(below->second.begin(), below->second.end());
    }
}

std::optional<OrderChecker::Conflict> OrderChecker::check(const Stmt* statement) {
    const auto operands = unorderedOperands(statement);
    if (operands.size() < 2)
        return std::nullopt;
    if (!events_.contains(statement))
        gather(statement);
    const auto disturbs = [&](const Event& change, const Expr* other) {
        return llvm::any_of(llvm::make_first_range(events_[other]), [&](const Event& use) {
            return clash(change.effect, use.effect, statement) &&
                   !(change.inCall && use.inCall && keepsCallsInOrder(statement));
        });
    };
    for (const Expr* changer : operands)
        for (const auto& [change, part] : events_[changer])
            if (change.effect.writes &&
                llvm::any_of(operands, [&](const Expr* other) { return other != changer && disturbs(change, other); }))
                return Conflict{part, change.effect.place};
    return std::nullopt;
}

} // namespace aira
