#include "device/folds.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace aira {

using namespace llvm;

namespace {

std::optional<Fold> foldOfArithmetic(const Use& use) {
    const auto* user = cast<Instruction>(use.getUser());
    if (const auto* intrinsic = dyn_cast<IntrinsicInst>(user)) {
        switch (intrinsic->getIntrinsicID()) {
        case Intrinsic::smin:
            return Fold::SignedMin;
        case Intrinsic::smax:
            return Fold::SignedMax;
        case Intrinsic::umin:
            return Fold::UnsignedMin;
        case Intrinsic::umax:
            return Fold::UnsignedMax;
        case Intrinsic::minnum:
            return Fold::FloatMin;
        case Intrinsic::maxnum:
            return Fold::FloatMax;
        case Intrinsic::fma:
        case Intrinsic::fmuladd:
            return use.getOperandNo() == 2 ? std::optional(Fold::Add) : std::nullopt;
        default:
            return std::nullopt;
        }
    }
    switch (user->getOpcode()) {
    case Instruction::Add:
    case Instruction::FAdd:
        return Fold::Add;
    case Instruction::Sub:
    case Instruction::FSub:
        return use.getOperandNo() == 0 ? std::optional(Fold::Add) : std::nullopt;
    case Instruction::Mul:
    case Instruction::FMul:
        return Fold::Multiply;
    case Instruction::Shl:
        return use.getOperandNo() == 0 ? std::optional(Fold::Multiply) : std::nullopt;
    case Instruction::And:
        return Fold::And;
    case Instruction::Or:
        return Fold::Or;
    case Instruction::Xor:
        return Fold::Xor;
    default:
        return std::nullopt;
    }
}

/// The minimum or maximum that `choice` takes of `running` and another value.
std::optional<Fold> foldOfChoice(const User* user, const Value* running) {
    const auto* choice = dyn_cast<SelectInst>(user);
    const auto* test = choice != nullptr ? dyn_cast<CmpInst>(choice->getCondition()) : nullptr;
    if (test == nullptr || !is_contained(test->operand_values(), running))
        return std::nullopt;
    if (choice->getTrueValue() == test->getOperand(0) && choice->getFalseValue() == test->getOperand(1))
        return foldOfPredicate(test->getPredicate());
    if (choice->getTrueValue() == test->getOperand(1) && choice->getFalseValue() == test->getOperand(0))
        return foldOfPredicate(test->getSwappedPredicate());
    return std::nullopt;
}

class Matcher {
public:
    Matcher(Value* start, function_ref<bool(const Use&)> isEnd) : start_(start), isEnd_(isEnd) {}

    std::optional<Accumulation> run() {
        found_.chain.insert(start_);
        for (size_t next = 0; next < found_.chain.size();) // it grows on the way
            for (Use& use : found_.chain[next++]->uses())
                if (!follow(use))
                    return std::nullopt;
        const bool ordered = found_.fold && *found_.fold >= Fold::SignedMin;
        for (Value* member : drop_begin(found_.chain)) {
            auto* instruction = cast<Instruction>(member);
            const auto inChain =
                count_if(instruction->operand_values(), [&](Value* v) { return found_.chain.contains(v); });
            const bool merges = isa<PHINode, SelectInst>(instruction) && !operations_.contains(instruction);
            // A widened minimum would start from the identity of the wrong type.
            if (inChain != (merges ? instruction->getNumOperands() - (isa<SelectInst>(instruction) ? 1 : 0) : 1) ||
                (ordered && isa<CastInst>(instruction) && !instruction->getType()->isFloatingPointTy()))
                return std::nullopt;
        }
        return found_;
    }

private:
    bool follow(Use& use) {
        auto* user = cast<Instruction>(use.getUser());
        if (isEnd_(use)) {
            found_.ends.push_back(&use);
            return true;
        }
        if (isa<CmpInst>(user))
            return all_of(user->users(),
                          [&](const User* choice) { return foldOfChoice(choice, use.get()).has_value(); });
        found_.chain.insert(user);
        std::optional<Fold> fold = foldOfChoice(user, use.get());
        if (!fold && (isa<PHINode, FPExtInst, FPTruncInst, SExtInst, ZExtInst>(user) ||
                      (isa<SelectInst>(user) && use.getOperandNo() != 0)))
            return true;
        if (isa<TruncInst>(user))
            return user->getType()->getScalarSizeInBits() >= start_->getType()->getScalarSizeInBits();
        fold = fold ? fold : foldOfArithmetic(use);
        operations_.insert(user);
        return fold && std::exchange(found_.fold, fold).value_or(*fold) == *fold;
    }

    Value* start_;
    function_ref<bool(const Use&)> isEnd_;
    Accumulation found_;
    SmallPtrSet<const Instruction*, 8> operations_;
};

} // namespace

std::optional<Accumulation> matchAccumulation(Value* start, function_ref<bool(const Use&)> isEnd) {
    if (!start->getType()->isIntegerTy() && !start->getType()->isFloatingPointTy())
        return std::nullopt;
    return Matcher(start, isEnd).run();
}

std::optional<Fold> foldOfPredicate(CmpInst::Predicate predicate) {
    if (CmpInst::isFPPredicate(predicate))
        predicate = CmpInst::getOrderedPredicate(predicate);
    switch (CmpInst::getStrictPredicate(predicate)) {
    case CmpInst::ICMP_SLT:
        return Fold::SignedMin;
    case CmpInst::ICMP_SGT:
        return Fold::SignedMax;
    case CmpInst::ICMP_ULT:
        return Fold::UnsignedMin;
    case CmpInst::ICMP_UGT:
        return Fold::UnsignedMax;
    case CmpInst::FCMP_OLT:
        return Fold::FloatMin;
    case CmpInst::FCMP_OGT:
        return Fold::FloatMax;
    default:
        return std::nullopt;
    }
}

Constant* identityOf(Fold fold, Type* type) {
    const unsigned bits = type->getScalarSizeInBits();
    const bool real = type->isFloatingPointTy();
    switch (fold) {
    case Fold::Add:
        return real ? ConstantFP::getNegativeZero(type) : Constant::getNullValue(type);
    case Fold::Multiply:
        return real ? ConstantFP::get(type, 1.0) : ConstantInt::get(type, 1);
    case Fold::And:
    case Fold::UnsignedMin:
        return Constant::getAllOnesValue(type);
    case Fold::SignedMin:
        return ConstantInt::get(type, APInt::getSignedMaxValue(bits));
    case Fold::SignedMax:
        return ConstantInt::get(type, APInt::getSignedMinValue(bits));
    case Fold::FloatMin:
    case Fold::FloatMax:
        return ConstantFP::getInfinity(type, fold == Fold::FloatMax);
    default:
        return Constant::getNullValue(type);
    }
}

Value* createFold(IRBuilderBase& builder, Fold fold, Value* a, Value* b) {
    const bool real = a->getType()->isFloatingPointTy();
    switch (fold) {
    case Fold::Add:
        return real ? builder.CreateFAdd(a, b) : builder.CreateAdd(a, b);
    case Fold::Multiply:
        return real ? builder.CreateFMul(a, b) : builder.CreateMul(a, b);
    case Fold::And:
        return builder.CreateAnd(a, b);
    case Fold::Or:
        return builder.CreateOr(a, b);
    case Fold::Xor:
        return builder.CreateXor(a, b);
    case Fold::SignedMin:
        return builder.CreateBinaryIntrinsic(Intrinsic::smin, a, b);
    case Fold::SignedMax:
        return builder.CreateBinaryIntrinsic(Intrinsic::smax, a, b);
    case Fold::UnsignedMin:
        return builder.CreateBinaryIntrinsic(Intrinsic::umin, a, b);
    case Fold::UnsignedMax:
        return builder.CreateBinaryIntrinsic(Intrinsic::umax, a, b);
    case Fold::FloatMin:
        return builder.CreateSelect(builder.CreateFCmpOLT(b, a), b, a);
    default:
        return builder.CreateSelect(builder.CreateFCmpOGT(b, a), b, a);
    }
}

bool operatorMeans(StringRef reduction, Fold fold) {
    switch (fold) {
    case Fold::Add:
        return reduction == "+" || reduction == "-";
    case Fold::Multiply:
        return reduction == "*";
    case Fold::And:
        return reduction == "&";
    case Fold::Or:
        return reduction == "|";
    case Fold::Xor:
        return reduction == "^";
    case Fold::SignedMin:
    case Fold::UnsignedMin:
    case Fold::FloatMin:
        return reduction == "min";
    default:
        return reduction == "max";
    }
}

} // namespace aira
