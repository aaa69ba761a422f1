#include "device/arithmetic.hpp"

#include "device/markers.hpp"
#include "device/support.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

namespace aira {

using namespace llvm;

namespace {

/// The arithmetic that leads straight to an address or a comparison. Loop analysis needs to know that it does not wrap.
SetVector<Value*> subscriptArithmetic(Function& function) {
    SetVector<Value*> values;
    for (Instruction& instruction : instructions(function))
        if (isa<GetElementPtrInst, ICmpInst>(instruction))
            values.insert(instruction.value_op_begin(), instruction.value_op_end());
    for (size_t next = 0; next < values.size(); ++next)
        if (isa<OverflowingBinaryOperator, CastInst, PHINode, SelectInst>(values[next]))
            values.insert(cast<User>(values[next])->value_op_begin(), cast<User>(values[next])->value_op_end());
    return values;
}

/// x86 gives the least integer for a real that does not fit; a GPU gives the nearest.
Value* convertAsX86(IRBuilderBase& builder, Value* real, unsigned bits) {
    Value* fits = builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, real),
                                        ConstantFP::get(real->getType(), std::ldexp(1.0, static_cast<int>(bits) - 1)));
    return builder.CreateSelect(fits, builder.CreateFPToSI(real, builder.getIntNTy(bits)),
                                builder.getInt(APInt::getSignedMinValue(bits)));
}

/// Without AVX-512 there is no such instruction, and a negative real wraps round; a GPU gives 0.
Value* convertToUnsigned64(IRBuilderBase& builder, Value* real) {
    Constant* half = ConstantFP::get(real->getType(), std::ldexp(1.0, 63));
    Value* large = builder.CreateFCmpOGE(real, half);
    Value* low = convertAsX86(builder, builder.CreateSelect(large, builder.CreateFSub(real, half), real), 64);
    return builder.CreateXor(low, builder.CreateShl(builder.CreateZExt(large, builder.getInt64Ty()), 63));
}

} // namespace

void matchHostArithmetic(Function& function) {
    using namespace PatternMatch;
    const SetVector<Value*> subscripts = subscriptArithmetic(function);
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        IRBuilder<> builder(&instruction);
        Type* type = instruction.getType();
        const unsigned bits = type->isIntegerTy() ? type->getIntegerBitWidth() : 0;
        if (isa<OverflowingBinaryOperator>(instruction) && !subscripts.contains(&instruction))
            instruction.setHasNoSignedWrap(false);
        Value* base = nullptr;
        if (instruction.isShift() && (bits == 32 || bits == 64) && !isa<Constant>(instruction.getOperand(1))) {
            instruction.setOperand(1, builder.CreateAnd(instruction.getOperand(1), bits - 1));
        } else if (bits == 64 && isa<FPToUIInst>(instruction)) {
            replaceAndErase(&instruction, convertToUnsigned64(builder, instruction.getOperand(0)));
        } else if (bits > 1 && bits <= 64 && isa<FPToSIInst, FPToUIInst>(instruction)) {
            const unsigned wide = bits > 32 || (bits == 32 && isa<FPToUIInst>(instruction)) ? 64 : 32;
            replaceAndErase(&instruction,
                            builder.CreateTrunc(convertAsX86(builder, instruction.getOperand(0), wide), type));
        } else if (match(&instruction, m_CombineOr(m_Intrinsic<Intrinsic::ctlz>(), m_Intrinsic<Intrinsic::cttz>()))) {
            instruction.setOperand(1, builder.getFalse()); // Zero gives the width, as with lzcnt and tzcnt.
        } else if (match(&instruction, m_Intrinsic<Intrinsic::pow>(m_Value(base), m_SpecificFP(2.0)))) {
            replaceAndErase(&instruction, builder.CreateFMul(base, base));
        }
    }
}

void relaxAtomics(Function& function) {
    constexpr AtomicOrdering kRelaxed = AtomicOrdering::Monotonic;
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        AtomicOrdering asked = kRelaxed;
        const auto relax = [&](auto* operation) {
            if (operation != nullptr && operation->isAtomic()) {
                asked = operation->getOrdering();
                operation->setOrdering(kRelaxed);
            }
        };
        relax(dyn_cast<LoadInst>(&instruction));
        relax(dyn_cast<StoreInst>(&instruction));
        relax(dyn_cast<AtomicRMWInst>(&instruction));
        if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
            asked = exchange->getSuccessOrdering();
            exchange->setSuccessOrdering(kRelaxed);
            exchange->setFailureOrdering(kRelaxed);
        }
        if (asked == kRelaxed)
            continue;
        for (Instruction* place : {&instruction, instruction.getNextNode()}) {
            IRBuilder<> builder(place);
            callLibrary(builder, "aira_fence", builder.getVoidTy(), {});
        }
    }
}

} // namespace aira
