#include "plan/merges.hpp"

#include "plan/variable_uses.hpp"

#include <clang/AST/ExprCXX.h>

namespace aira {

using namespace clang;

namespace {

bool mentions(const Stmt* code, const VarDecl* variable) {
    return anyStatement(code, [&](const Stmt* part) { return namedVariable(part) == variable; });
}

/// Whether `outer` is the same value as `inner`, or an element or member of it.
bool passesOn(const Stmt* outer, const Stmt* inner) {
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(outer))
        return element->getBase() == inner;
    if (const auto* call = dyn_cast<CXXOperatorCallExpr>(outer))
        return call->getOperator() == OO_Subscript && call->getArg(0) == inner;
    if (const auto* conversion = dyn_cast<CastExpr>(outer))
        return conversion->getCastKind() != CK_FloatingToIntegral;
    if (const auto* construction = dyn_cast<CXXConstructExpr>(outer))
        return construction->getConstructor()->isTrivial() ||
               construction->getConstructor()->getParent()->isInStdNamespace();
    return isa<ParenExpr, MemberExpr, MaterializeTemporaryExpr>(outer);
}

/// The operator of an assignment or of arithmetic, built in or overloaded; subtraction counts as addition.
std::string symbolOf(const Stmt* statement) {
    std::string spelling;
    if (const auto* binary = dyn_cast_or_null<BinaryOperator>(statement))
        spelling = binary->getOpcodeStr();
    else if (const auto* call = dyn_cast_or_null<CXXOperatorCallExpr>(statement); call && call->getNumArgs() == 2)
        spelling = getOperatorSpelling(call->getOperator());
    std::ranges::replace(spelling, '-', '+');
    return spelling;
}

/// Whether `code` changes variables by plain assignment only, so that running it for more threads changes nothing.
bool onlyAssigns(const Stmt* code) {
    return !anyStatement(code, [](const Stmt* part) {
        const auto* unary = dyn_cast<UnaryOperator>(part);
        const auto* assignment = dyn_cast<BinaryOperator>(part);
        return isa<CompoundAssignOperator>(part) || (unary != nullptr && unary->isIncrementDecrementOp()) ||
               (assignment != nullptr && assignment->getOpcode() == BO_Assign &&
                isa<BinaryOperator>(assignment->getRHS()->IgnoreParenCasts()));
    });
}

/// For a value in the condition of an `if` or of `?:`.
std::string operatorOfTest(const SyntaxIndex& index, const Stmt* value, const VarDecl* variable) {
    const auto* comparison = dyn_cast<BinaryOperator>(index.parent(value));
    const Stmt* condition = value;
    while (isa<BinaryOperator, ParenExpr, ImplicitCastExpr>(index.parent(condition)))
        condition = index.parent(condition);
    const auto* test = dyn_cast<IfStmt>(index.parent(condition));
    const auto* choice = dyn_cast<ConditionalOperator>(index.parent(condition));
    if (test != nullptr ? !onlyAssigns(test) : choice == nullptr || symbolOf(index.parent(choice)).size() > 1)
        return {};
    if (comparison == nullptr || !comparison->isRelationalOp())
        return kCopyMerge.str();
    const bool greater =
        (comparison->getOpcode() == BO_GT || comparison->getOpcode() == BO_GE) == (comparison->getLHS() == value);
    const bool takenIfTrue = test != nullptr ? test->getElse() == nullptr : mentions(choice->getTrueExpr(), variable);
    return greater == takenIfTrue ? "max" : "min";
}

/// Whether an operator does what its `symbol` says. A program's own may do anything, so it must be seen to fold each
/// part of its operand into the target in that way.
bool isPlainOperator(const SyntaxIndex& index, const Stmt* statement, llvm::StringRef symbol) {
    const auto* call = dyn_cast<CXXOperatorCallExpr>(statement);
    const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    if (callee == nullptr || callee->isTrivial() ||
        index.context().getSourceManager().isInSystemHeader(callee->getLocation()))
        return true;
    if (!callee->hasBody(callee) || !call->isAssignmentOp() ||
        anyStatement(callee->getBody(), [](const Stmt* part) { return isa<CallExpr>(part); }))
        return false;
    const auto uses = index.references(callee->parameters().back());
    return !uses.empty() && llvm::all_of(uses, [&](const DeclRefExpr* use) {
        std::vector<const Stmt*> factors;
        return mergeOperator(index, use, factors) + "=" == symbol && factors.empty();
    });
}

/// For a term of what is assigned: the one operator between it and the target.
std::string operatorOfTerm(const SyntaxIndex& index, const Stmt* term, const VarDecl* variable,
                           std::vector<const Stmt*>& factors) {
    std::string found;
    bool scaled = false;
    for (const Stmt* outer = index.parent(term); isa<Expr>(outer); term = outer, outer = index.parent(outer)) {
        std::string step = symbolOf(outer);
        if (passesOn(outer, term) || isa<ConditionalOperator>(outer))
            continue;
        const std::string callee = calleeName(outer);
        if (step.empty() && llvm::is_contained({"max", "fmax", "fmaxf", "min", "fmin", "fminf"}, callee))
            step = llvm::StringRef(callee).contains("max") ? "max" : "min";
        const auto others = writtenChildren(outer);
        if (step.empty() || !isPlainOperator(index, outer, step) || llvm::any_of(others, [&](const Stmt* other) {
                return other != term && !step.ends_with("=") && mentions(other, variable);
            }))
            return {};
        if (step == "=")
            return found.empty() ? (scaled ? "*" : kCopyMerge.str()) : found;
        const bool last = step.ends_with("=");
        step = llvm::StringRef(step).rtrim('=').str();
        // A sum may be scaled on its way, as in `pi += sum * width`.
        if (!last && found.empty() &&
            (step == "*" ||
             (step == "/" && others.front() == term && cast<Expr>(outer)->getType()->isFloatingType()))) {
            scaled = true;
            llvm::copy_if(others, std::back_inserter(factors), [&](const Stmt* other) { return other != term; });
            continue;
        }
        if ((!found.empty() && found != step) || (scaled && step != "+" && step != "*"))
            return {};
        found = step;
        if (last)
            return found;
    }
    return {};
}

/// Whether the parts of a sum or product come to the same as their whole would, in the types that `use` passes through.
/// Counts that each fit an `int` may not do so together, and reals are rounded each time that they become integers.
bool keepsItsRange(const SyntaxIndex& index, const Stmt* use) {
    constexpr std::uint64_t kAmple = 64;
    std::uint64_t narrowest = kAmple;
    bool wasReal = false;
    for (const Stmt* step = use; isa<Expr>(step); step = index.parent(step)) {
        const QualType type = cast<Expr>(step)->getType();
        const bool integer = !type->isDependentType() && type->isIntegralOrEnumerationType();
        const std::uint64_t bits = integer ? index.context().getIntWidth(type) : kAmple;
        if (symbolOf(step).ends_with("="))
            return std::min(bits, kAmple) <= narrowest && !(integer && wasReal);
        narrowest = std::min(narrowest, bits);
        wasReal |= type->isFloatingType();
    }
    return false;
}

} // namespace

std::string mergeOperator(const SyntaxIndex& index, const DeclRefExpr* use, std::vector<const Stmt*>& factors) {
    const Stmt* value = use;
    while (passesOn(index.parent(value), value))
        value = index.parent(value);
    const Stmt* outer = index.parent(value);
    const auto* binary = dyn_cast<BinaryOperator>(outer);
    const bool tested = isa<IfStmt>(outer) || (binary != nullptr && binary->isComparisonOp());
    if (tested)
        return operatorOfTest(index, value, namedVariable(use));
    const std::string found = operatorOfTerm(index, value, namedVariable(use), factors);
    return (found == "+" || found == "*") && !keepsItsRange(index, use) ? "" : found;
}

} // namespace aira
