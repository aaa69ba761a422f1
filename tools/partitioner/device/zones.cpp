#include "device/zones.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace aira {

using namespace llvm;

namespace {

constexpr std::int64_t kEverydaySize = 1000;

bool holdsForSign(CmpInst::Predicate relation, int sign) {
    return ICmpInst::compare(APInt(8, sign, true), APInt(8, 0),
                             ICmpInst::isUnsigned(relation) ? ICmpInst::getSignedPredicate(relation) : relation);
}

} // namespace

Zones::Zones(Kernel& kernel, const Variant& variant, Ranges& ranges)
    : e_(kernel.expressions), ranges_(ranges), counts_(variant.counts) {
    IRBuilder<> builder(&variant.body->getEntryBlock().front());
    for (const Expression count : counts_) {
        lasts_.push_back(ranges.valueOf(Kernel::valueOf(builder, count, builder.getInt64Ty()), {}) -
                         Polynomial::constant(1));
        std::ignore = e_.evaluate(count, [&](Expression leaf) { return *sizes_.insert(leaf).first; });
    }
}

/// Only those that are linear in each index have their extremes there.
std::set<Expression> Zones::atCorners(const Polynomial& value, Place place) {
    const Polynomial one = Polynomial::constant(1);
    std::vector<Polynomial> corners{{value.terms, {}}};
    for (const auto& [dimension, last] : enumerate(lasts_)) {
        const Zone zone = place.at(dimension);
        const std::vector<Polynomial> ends =
            zone == Zone::Middle ? std::vector{one, last - one} : std::vector{zone == Zone::Last ? last : Polynomial()};
        for (const Polynomial& corner : std::exchange(corners, {})) {
            const auto [slope, rest] = corner.factor(ranges_.indexAtom(dimension));
            for (const Polynomial& end : ends)
                corners.push_back(slope * end + rest);
        }
    }
    guards_.insert(value.guards.begin(), value.guards.end());
    std::set<Expression> values;
    for (const Polynomial& corner : corners)
        values.insert(ranges_.isInvariant(corner) ? ranges_.lower(corner) : kUnknown);
    return values;
}

bool Zones::requireZero(const Polynomial& value, Place place) {
    bool possible = true;
    for (const Expression corner : atCorners(value, place)) {
        guards_.insert(e_.within(corner, 0, 0));
        const std::optional<std::int64_t> guessed = guess(corner, kEverydaySize);
        possible = possible && (guessed.value_or(0) == 0 || guessed != guess(corner, kEverydaySize - 1));
    }
    return possible;
}

std::optional<std::int64_t> Zones::guess(Expression value, std::int64_t bound) const {
    return e_.evaluate(value, [&](Expression leaf) { return sizes_.contains(leaf) ? kEverydaySize : bound; });
}

std::pair<int, int> Zones::signsOf(const std::set<Expression>& values, std::int64_t bound) const {
    std::pair signs(1, -1);
    for (const Expression value : values) {
        const std::optional<std::int64_t> guessed = guess(value, bound);
        if (!guessed)
            return {-1, 1};
        const auto sign = static_cast<int>(std::clamp<std::int64_t>(*guessed, -1, 1));
        signs = {std::min(signs.first, sign), std::max(signs.second, sign)};
    }
    return signs;
}

std::optional<bool> Zones::decide(CmpInst::Predicate relation, Value* left, Value* right, Place place) {
    left = resolve(left, place);
    right = resolve(right, place);
    if (left == nullptr || right == nullptr || !left->getType()->isIntegerTy())
        return std::nullopt;
    const std::array sides{ranges_.valueOf(left, {}), ranges_.valueOf(right, {})};
    const auto agree = [&](std::pair<int, int> signs) {
        return signs.second - signs.first < 2 &&
               holdsForSign(relation, signs.first) == holdsForSign(relation, signs.second);
    };
    // A bound that would decide nothing as a size is probably the last index.
    std::set<Expression> ends = atCorners(sides[0] - sides[1], {Zone::First, Zone::First});
    ends.merge(atCorners(sides[0] - sides[1], {Zone::Last, Zone::Last}));
    const std::set<Expression> leads = atCorners(sides[0] - sides[1], place);
    const auto [least, most] = signsOf(leads, kEverydaySize - (agree(signsOf(ends, kEverydaySize)) ? 1 : 0));
    if (!agree({least, most}))
        return std::nullopt;
    for (const Expression lead : leads) {
        if (least >= 0)
            conditions_.insert(e_.atMost(e_.constant(least), lead));
        if (most <= 0)
            conditions_.insert(e_.atMost(lead, e_.constant(most)));
    }
    for (const Polynomial& side : sides)
        for (const Expression corner : ICmpInst::isUnsigned(relation) ? atCorners(side, place) : std::set<Expression>())
            conditions_.insert(e_.plus(corner, 1));
    return holdsForSign(relation, least);
}

Value* Zones::choose(CmpInst::Predicate relation, Value* left, Value* right, Value* ifTrue, Value* ifFalse,
                     Place place) {
    const std::optional<bool> holds = decide(relation, left, right, place);
    return holds ? resolve(*holds ? ifTrue : ifFalse, place) : nullptr;
}

Value* Zones::resolve(Value* value, Place place) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || isMarker(value))
        return value;
    const auto [known, isNew] = resolved_.try_emplace({value, place}, nullptr);
    Value*& result = known->second;
    if (!isNew)
        return result;
    const auto operand = [&](unsigned number) { return instruction->getOperand(number); };
    IRBuilder<> builder(instruction);
    if (const auto* test = dyn_cast<ICmpInst>(value))
        return result =
                   choose(test->getPredicate(), operand(0), operand(1), builder.getTrue(), builder.getFalse(), place);
    if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(value))
        return result = choose(ICmpInst::getNonStrictPredicate(extreme->getPredicate()), operand(0), operand(1),
                               operand(0), operand(1), place);
    if (const auto* call = dyn_cast<IntrinsicInst>(value); call && call->getIntrinsicID() == Intrinsic::usub_sat)
        return result = choose(ICmpInst::ICMP_UGE, operand(0), operand(1), builder.CreateSub(operand(0), operand(1)),
                               Constant::getNullValue(value->getType()), place);
    if (isa<SelectInst>(value)) {
        const auto* taken = dyn_cast_or_null<ConstantInt>(resolve(operand(0), place));
        return result = taken != nullptr ? resolve(operand(taken->isOne() ? 1 : 2), place) : nullptr;
    }
    if (!isa<BinaryOperator, CastInst, GetElementPtrInst>(value))
        return nullptr;

    SmallVector<Value*> operands;
    for (Value* old : instruction->operand_values())
        if (operands.emplace_back(resolve(old, place)) == nullptr)
            return nullptr;
    if (equal(operands, instruction->operand_values()))
        return result = value;
    Instruction* copy = builder.Insert(instruction->clone());
    copy->dropPoisonGeneratingFlags();
    for (const auto& [use, replacement] : zip(copy->operands(), operands))
        use.set(replacement);
    return result = copy;
}

Expression Zones::condition() {
    Expression all = e_.constant(1);
    for (const Expression count : counts_)
        all = e_.both(all, e_.plus(count, -2));
    for (const Expression condition : conditions_)
        all = e_.both(all, condition);
    for (const Expression guard : guards_)
        all = e_.guarded(all, guard);
    return all;
}

} // namespace aira
