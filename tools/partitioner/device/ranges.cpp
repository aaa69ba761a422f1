#include "device/ranges.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/PatternMatch.h>

namespace aira {

using namespace llvm;

namespace {

constexpr unsigned kMaxDepth = 12;
constexpr std::int64_t kSmall = 1 << 24; ///< A range from LLVM that is wider than this says nothing useful.
constexpr std::int64_t kHuge = std::int64_t{1} << 62;
constexpr char kParameters = 0; ///< Its address tells parameter atoms from the others.

Value* unknownValue(const SCEV* value) {
    const auto* unknown = dyn_cast<SCEVUnknown>(value);
    return unknown != nullptr ? unknown->getValue() : nullptr;
}

} // namespace

Ranges::Ranges(Kernel& kernel, Function& function, std::vector<Expression> counts, Expression first)
    : expressions_(kernel.expressions), evolution_(kernel.pipeline.get<ScalarEvolutionAnalysis>(function)),
      loops_(kernel.pipeline.get<LoopAnalysis>(function)), counts_(std::move(counts)), first_(first) {}

unsigned Ranges::intern(const void* identity, unsigned copy, function_ref<Atom()> make) {
    if (const auto found = known_.find({identity, copy}); found != known_.end())
        return found->second;
    Atom atom = make(); // first, so that the atoms in its bounds get lower numbers
    atoms_.push_back(std::move(atom));
    return known_[{identity, copy}] = atoms_.size() - 1;
}

Polynomial Ranges::parameter(Expression expression) {
    if (const auto value = expressions_.constantValue(expression))
        return Polynomial::constant(*value);
    Polynomial result =
        Polynomial::atom(intern(&kParameters, expression, [&] { return Atom{true, true, expression, {}, {}}; }));
    if (expression == kUnknown)
        result.guards.insert(kUnknown);
    return result;
}

Polynomial Ranges::expand(Expression expression, unsigned depth) {
    if (expression == kUnknown || depth == 0)
        return parameter(expression);
    const aira_expression node = expressions_[expression];
    if (node.op != AIRA_OP_ADD && node.op != AIRA_OP_MULTIPLY)
        return parameter(expression);
    const Polynomial a = expand(node.a, depth - 1);
    const Polynomial b = expand(node.b, depth - 1);
    return node.op == AIRA_OP_ADD ? a + b : a * b;
}

Polynomial Ranges::expanded(const Polynomial& value) {
    constexpr unsigned kLevels = 4;
    Polynomial sum{{}, value.guards};
    for (const auto& [monomial, coefficient] : value.terms) {
        Polynomial product = Polynomial::constant(coefficient);
        for (const unsigned atom : monomial) {
            if (isParameter(atom))
                sum.guards.insert(atoms_[atom].expression);
            product = product * (isParameter(atom) ? expand(atoms_[atom].expression, kLevels) : Polynomial::atom(atom));
        }
        sum = sum + product;
    }
    return sum;
}

unsigned Ranges::indexAtom(unsigned dimension) {
    return intern(&counts_, dimension, [&] {
        const Polynomial first = dimension == 0 && first_ != kUnknown ? parameter(first_) : Polynomial();
        return Atom{false, false, kUnknown, first, first + parameter(counts_[dimension]) - Polynomial::constant(1)};
    });
}

unsigned Ranges::counterOf(const Loop* loop, Copy copy) {
    const bool common = copy.scope != nullptr && loop != copy.scope && loop->contains(copy.scope);
    return intern(loop, common ? 0 : copy.number, [&] {
        Atom atom{false, true, kUnknown, Polynomial(), {}};
        const SCEV* last = evolution_.getSymbolicMaxBackedgeTakenCount(loop);
        // What its other exits allow, such as those of assertions, comes in a form that has no bounds.
        if (isa<SCEVSequentialUMinExpr>(last) && loop->getLoopLatch() != nullptr &&
            loop->isLoopExiting(loop->getLoopLatch()))
            last = evolution_.getExitCount(loop, loop->getLoopLatch(), ScalarEvolution::SymbolicMaximum);
        if (!isa<SCEVCouldNotCompute>(last))
            atom.upper = widen(last, copy, Sign::Subscript);
        atom.sameInAllIterations = atom.upper && !dependsOnIteration(*atom.upper);
        return atom;
    });
}

Expression Ranges::tripsOf(const Loop* loop) {
    const std::optional<Polynomial> last = atoms_[counterOf(loop, {})].upper;
    const Expression trips = last ? expressions_.plus(upper(*last), 1) : kUnknown;
    return expressions_.constantValue(trips) > kSmall * 16 ? kUnknown : trips;
}

bool Ranges::hasFixedTrips(const Loop* loop) {
    const std::optional<Polynomial> last = atoms_[counterOf(loop, {})].upper;
    return last && isInvariant(*last);
}

bool Ranges::hasFixedStep(const Loop* loop) {
    return !SCEVExprContains(evolution_.getExitCount(loop, loop->getLoopLatch()), [&](const SCEV* part) {
        const auto* quotient = dyn_cast<SCEVUDivExpr>(part);
        return quotient != nullptr && !isInvariant(widen(quotient->getRHS(), {}, Sign::Unsigned));
    });
}

bool Ranges::shortensAlong(const Loop* loop, unsigned dimension) {
    const Polynomial last = atoms_[counterOf(loop, {})].upper.value_or(Polynomial());
    return last.factor(indexAtom(dimension)).first.constantTerm() < 0;
}

Value* Ranges::baseOf(Value* pointer) const {
    return unknownValue(evolution_.getPointerBase(evolution_.getSCEV(pointer)));
}

Polynomial Ranges::offsetOf(Value* pointer, Copy copy) {
    const SCEV*& offset = offsets_[pointer];
    return convert(offset = offset != nullptr ? offset : evolution_.removePointerBase(evolution_.getSCEV(pointer)),
                   copy, true);
}

Polynomial Ranges::valueOf(Value* integer, Copy copy) {
    return widen(evolution_.getSCEV(integer), copy, Sign::Signed);
}

/// The result is congruent to `value` in its own width.
Polynomial Ranges::convert(const SCEV* value, Copy copy, bool subscript) {
    const std::tuple key(value, copy.number, copy.scope, subscript);
    const auto found = converted_.find(key);
    return found != converted_.end() ? found->second : converted_[key] = convertAfresh(value, copy, subscript);
}

Polynomial Ranges::convertAfresh(const SCEV* value, Copy copy, bool subscript) {
    if (const auto* constant = dyn_cast<SCEVConstant>(value); constant && constant->getAPInt().isSignedIntN(64))
        return Polynomial::constant(constant->getAPInt().getSExtValue());
    if (evolution_.getTypeSizeInBits(value->getType()) > 64)
        return parameter(kUnknown);
    if (isa<SCEVAddExpr, SCEVMulExpr>(value)) {
        Polynomial result = Polynomial::constant(isa<SCEVMulExpr>(value) ? 1 : 0);
        for (const SCEV* operand : value->operands())
            result = isa<SCEVMulExpr>(value) ? result * convert(operand, copy, subscript)
                                             : result + convert(operand, copy, subscript);
        return result;
    }
    if (const auto* recurrence = dyn_cast<SCEVAddRecExpr>(value); recurrence && recurrence->isAffine())
        return convert(recurrence->getStart(), copy, subscript) +
               convert(recurrence->getOperand(1), copy, subscript) *
                   Polynomial::atom(counterOf(recurrence->getLoop(), copy));
    if (isa<SCEVTruncateExpr, SCEVPtrToIntExpr>(value))
        return convert(value->operands().front(), copy, subscript);
    if (isa<SCEVSignExtendExpr, SCEVZeroExtendExpr>(value)) {
        const Sign unsignedKind = subscript ? Sign::Subscript : Sign::Unsigned;
        Polynomial wide =
            widen(value->operands().front(), copy, isa<SCEVSignExtendExpr>(value) ? Sign::Signed : unsignedKind);
        // LLVM takes `i & 7` for a number of three bits, which is meant to wrap.
        const SCEV* narrow = value->operands().front();
        const std::uint64_t bits = evolution_.getTypeSizeInBits(narrow->getType());
        const bool isMask = bits < 24 && bits != 16 && wide.guards != convert(narrow, copy, subscript).guards;
        return isMask || wide.guards.contains(kUnknown) ? opaque(value, copy) : wide;
    }
    if (auto settled = isa<SCEVMinMaxExpr>(value) ? settle(value, copy) : std::nullopt)
        return *settled;
    if (const Value* unknown = unknownValue(value)) {
        if (const auto expression = markerNumber(unknown, Marker::Value))
            return parameter(*expression);
        if (const auto dimension = markerNumber(unknown, Marker::Index))
            return Polynomial::atom(indexAtom(*dimension));
        if (auto shifted = unshift(*unknown, copy))
            return *shifted;
    }
    return opaque(value, copy);
}

/// LLVM widens `i * 1000` by multiplying with 1000 · 2³² and shifting back, and then no longer sees the product.
std::optional<Polynomial> Ranges::unshift(const Value& value, Copy copy) {
    using namespace PatternMatch;
    Value* operand = nullptr;
    std::uint64_t bits = 0;
    if (!value.getType()->isIntegerTy(64) ||
        !match(const_cast<Value*>(&value), m_AShr(m_Value(operand), m_ConstantInt(bits))) || bits < 2 || bits > 62)
        return std::nullopt;
    Polynomial result = convert(evolution_.getSCEV(operand), copy, false);
    const std::int64_t divisor = std::int64_t{1} << bits;
    for (auto& [monomial, coefficient] : result.terms) {
        if (coefficient % divisor != 0)
            return std::nullopt;
        coefficient /= divisor;
    }
    const std::int64_t half = std::int64_t{1} << (63 - bits);
    guardWithin(result, -half, half - 1);
    return result.guards.contains(kUnknown) ? std::nullopt : std::optional(result);
}

void Ranges::guardWithin(Polynomial& value, std::int64_t least, std::int64_t most) {
    for (const Expression end : {lower(value), upper(value)})
        if (const Expression guard = expressions_.within(end, least, most); !expressions_.constantValue(guard))
            value.guards.insert(guard);
}

/// A minimum or maximum of values that differ by constants is one of them. LLVM cannot say so where they might wrap,
/// and so gives `for (i = top; i < top + 32; i++)` no fixed number of trips.
std::optional<Polynomial> Ranges::settle(const SCEV* value, Copy copy) {
    const Sign sign = isa<SCEVSMinExpr, SCEVSMaxExpr>(value) ? Sign::Signed : Sign::Unsigned;
    Polynomial best = widen(value->operands().front(), copy, sign);
    for (const SCEV* operand : drop_begin(value->operands())) {
        const Polynomial lead = widen(operand, copy, sign) - best;
        if (!lead.isConstant() || lead.guards.contains(kUnknown))
            return std::nullopt;
        const bool wins = (lead.constantTerm() > 0) == isa<SCEVSMaxExpr, SCEVUMaxExpr>(value);
        best = best + Polynomial::constant(wins ? 1 : 0) * lead;
        best.guards.insert(lead.guards.begin(), lead.guards.end());
    }
    return best;
}

/// The result equals `value` read with `sign`.
Polynomial Ranges::widen(const SCEV* value, Copy copy, Sign sign) {
    const unsigned bits = evolution_.getTypeSizeInBits(value->getType());
    if (const auto* constant = dyn_cast<SCEVConstant>(value); constant && sign != Sign::Signed && bits < 64)
        return Polynomial::constant(static_cast<std::int64_t>(constant->getAPInt().getZExtValue()));
    Polynomial result = convert(value, copy, sign == Sign::Subscript);
    if (sign == Sign::Signed ? bits == 64 || isa<SCEVUnknown>(value) : bits == 64 && sign == Sign::Subscript)
        return result;
    const std::int64_t half = bits >= 63 ? kHuge / 2 : std::int64_t{1} << (bits - 1);
    // The bounds ignore conditions, so `i - 1` under `if (i > 0)` seems to reach -1. As a subscript it cannot really:
    // that would be four thousand million elements away.
    const std::int64_t slack = sign == Sign::Subscript && bits >= 32 ? -kSmall : 0;
    if (sign == Sign::Signed)
        guardWithin(result, -half, half - 1);
    else
        guardWithin(result, slack, 2 * half - 1);
    return result;
}

/// Whether it is made of what a loop has left behind. The same atoms stand for those values in any trip of that loop.
bool Ranges::outlivesOperands(const SCEV* value) const {
    const auto* instruction = dyn_cast_or_null<Instruction>(unknownValue(value));
    const auto isLeftBehind = [&](const SCEV* part) {
        const auto* source = dyn_cast_or_null<Instruction>(unknownValue(part));
        const Loop* loop = isa<SCEVAddRecExpr>(part) ? cast<SCEVAddRecExpr>(part)->getLoop()
                           : source != nullptr       ? loops_.getLoopFor(source->getParent())
                                                     : nullptr;
        return loop != nullptr && !loop->contains(instruction);
    };
    const auto holdsSome = [&](Value* operand) {
        return evolution_.isSCEVable(operand->getType()) && SCEVExprContains(evolution_.getSCEV(operand), isLeftBehind);
    };
    return instruction != nullptr && any_of(instruction->operands(), [&](Value* operand) {
               return holdsSome(operand) ||
                      (isa<ICmpInst>(operand) && any_of(cast<ICmpInst>(operand)->operands(), holdsSome));
           });
}

Polynomial Ranges::opaque(const SCEV* value, Copy copy) {
    const bool varies =
        copy.scope != nullptr
            ? !evolution_.isLoopInvariant(value, copy.scope)
            : any_of(loops_, [&](const Loop* loop) { return !evolution_.isLoopInvariant(value, loop); });
    // A derivation says what is common to the copies, and that depends on the scope.
    const unsigned key = varies && copy.number != 0
                             ? copies_.try_emplace({copy.number, copy.scope}, copies_.size() + 1).first->second
                             : 0;
    const unsigned number = intern(value, key, [&] {
        bool exact = false;
        Derivation how;
        auto [low, high] = ++depth_ < kMaxDepth ? boundsOf(value, copy, exact, how) : std::pair(kUnknown, kUnknown);
        --depth_;
        if (outlivesOperands(value))
            how = {};
        if (exact && low != kUnknown)
            return Atom{true, true, low, {}, {}};
        if (const ConstantRange range = evolution_.getSignedRange(value);
            range.getSignedMin().sgt(-kSmall) && range.getSignedMax().slt(kSmall)) {
            low = expressions_.orElse(low, expressions_.constant(range.getSignedMin().getSExtValue()));
            high = expressions_.orElse(high, expressions_.constant(range.getSignedMax().getSExtValue()));
        }
        const auto bound = [&](Expression end) {
            return end == kUnknown ? std::nullopt : std::optional(parameter(end));
        };
        return Atom{false, false, kUnknown, bound(low), bound(high), value, std::move(how)};
    });
    return atoms_[number].parameter ? parameter(atoms_[number].expression) : Polynomial::atom(number);
}

std::pair<Expression, Expression> Ranges::boundsOfQuotient(const Polynomial& a, const Polynomial& b, bool& exact,
                                                           Derivation& how) {
    exact = isInvariant(a) && isInvariant(b);
    const Expression least = expressions_.within(lower(b), 1, kHuge);
    if (isInvariant(b)) {
        how = {Derivation::Kind::Quotient, {{a}}, least};
        return {expressions_.divide(lower(a), least), expressions_.divide(upper(a), least)};
    }
    return {expressions_.guarded(expressions_.min(lower(a), expressions_.constant(0)), least),
            expressions_.guarded(expressions_.max(upper(a), expressions_.constant(0)), least)};
}

std::pair<Expression, Expression> Ranges::boundsOf(const SCEV* value, Copy copy, bool& exact, Derivation& how) {
    Expressions& e = expressions_;
    if (const auto* quotient = dyn_cast<SCEVUDivExpr>(value))
        return boundsOfQuotient(widen(quotient->getLHS(), copy, Sign::Unsigned),
                                widen(quotient->getRHS(), copy, Sign::Unsigned), exact, how);

    std::vector<Polynomial> choices;
    const auto* instruction = dyn_cast_or_null<Instruction>(unknownValue(value));
    if (isa<SCEVMinMaxExpr>(value)) {
        for (const SCEV* operand : value->operands())
            choices.push_back(
                widen(operand, copy, isa<SCEVSMinExpr, SCEVSMaxExpr>(value) ? Sign::Signed : Sign::Unsigned));
    } else if (instruction == nullptr || !instruction->getType()->isIntegerTy()) {
        return {kUnknown, kUnknown};
    } else if (markerNumber(instruction, Marker::Owner)) {
        return {e.constant(0), e.plus(e.leaf(AIRA_OP_TEAM), -1)};
    } else if (isa<SelectInst, FreezeInst>(instruction) ||
               (isa<PHINode>(instruction) && !loops_.isLoopHeader(instruction->getParent()))) {
        for (const Value* operand : drop_begin(instruction->operand_values(), isa<SelectInst>(instruction) ? 1 : 0))
            choices.push_back(valueOf(const_cast<Value*>(operand), copy));
    } else if (isa<BinaryOperator>(instruction)) {
        const Polynomial a = valueOf(instruction->getOperand(0), copy);
        const Polynomial b = valueOf(instruction->getOperand(1), copy);
        if (instruction->getOpcode() == Instruction::SDiv)
            return boundsOfQuotient(a, b, exact, how);
        if (instruction->getOpcode() == Instruction::AShr && b.isConstant() && b.constantTerm() >= 0 &&
            b.constantTerm() < 62) {
            Derivation roundsDown;
            const auto [low, high] =
                boundsOfQuotient(a, Polynomial::constant(std::int64_t{1} << b.constantTerm()), exact, roundsDown);
            return {instruction->isExact() ? low : e.guarded(low, e.within(lower(a), 0, kHuge)), high};
        }
        if (instruction->getOpcode() == Instruction::SRem) {
            const Expression most = e.plus(e.guarded(upper(b), e.within(lower(b), 1, kHuge)), -1);
            const Expression least = e.times(most, -1);
            return {e.orElse(e.min(e.constant(0), e.max(lower(a), least)), least), most};
        }
    }
    if (choices.empty())
        return {kUnknown, kUnknown};

    const bool minimum = isa<SCEVSMinExpr, SCEVUMinExpr>(value);
    const bool maximum = isa<SCEVSMaxExpr, SCEVUMaxExpr>(value);
    exact = (minimum || maximum || choices.size() == 1) &&
            all_of(choices, [&](const Polynomial& p) { return isInvariant(p); });
    how.kind = minimum ? Derivation::Kind::Least : maximum ? Derivation::Kind::Greatest : Derivation::Kind::Either;
    for (const Polynomial& choice : choices)
        how.choices.push_back({choice});
    if (const auto* test =
            isa_and_nonnull<SelectInst>(instruction) ? dyn_cast<ICmpInst>(instruction->getOperand(0)) : nullptr;
        test && test->isEquality() && test->getOperand(0)->getType()->isIntegerTy())
        how.choices[test->getPredicate() == ICmpInst::ICMP_EQ ? 0 : 1].zero =
            valueOf(test->getOperand(0), copy) - valueOf(test->getOperand(1), copy);
    Expression low = lower(choices.front());
    Expression high = upper(choices.front());
    // One known operand is enough to bound a maximum from below, or a minimum from above.
    const auto anyOf = [&](Expression joined, Expression a, Expression b) {
        return exact ? joined : e.orElse(joined, e.orElse(a, b));
    };
    for (const Polynomial& choice : drop_begin(choices)) {
        low = maximum ? anyOf(e.max(low, lower(choice)), low, lower(choice)) : e.min(low, lower(choice));
        high = minimum ? anyOf(e.min(high, upper(choice)), high, upper(choice)) : e.max(high, upper(choice));
    }
    return {low, high};
}

bool Ranges::isInvariant(const Polynomial& value) const {
    return all_of(value.terms, [&](const auto& term) {
        return all_of(term.first, [&](unsigned atom) { return isParameter(atom); });
    });
}

std::pair<Polynomial, Polynomial> Ranges::splitInvariant(const Polynomial& value) const {
    Polynomial invariant;
    Polynomial varying;
    for (const auto& [monomial, coefficient] : value.terms)
        (isInvariant(Polynomial::term(monomial, 1)) ? invariant : varying).terms[monomial] = coefficient;
    return {invariant, varying};
}

bool Ranges::dependsOnIteration(const Polynomial& value) const {
    return value.guards.contains(kUnknown) || any_of(value.terms, [&](const auto& term) {
               return any_of(term.first, [&](unsigned atom) { return !atoms_[atom].sameInAllIterations; });
           });
}

} // namespace aira
