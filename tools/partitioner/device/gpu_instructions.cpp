#include "device/gpu_instructions.hpp"

#include "device/inline.hpp"
#include "device/markers.hpp"
#include "device/support.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

namespace aira {

using namespace llvm;

namespace {

/// A sine and a cosine of one angle share most of their work. Returns whether there were any.
bool pairSinesWithCosines(BasicBlock& block) {
    std::map<const Value*, std::array<CallBase*, 2>> byAngle;
    std::vector<std::array<CallBase*, 2>> pairs;
    for (Instruction& instruction : block) {
        auto* call = dyn_cast<CallBase>(&instruction);
        const std::string name = call != nullptr ? mathFunction(*call) : "";
        if (!is_contained({"sin", "sinf", "cos", "cosf"}, name))
            continue;
        auto& pair = byAngle[call->getArgOperand(0)];
        pair.at(name.front() == 'c' ? 1 : 0) = call;
        if (pair[0] != nullptr && pair[1] != nullptr)
            pairs.push_back(std::exchange(pair, {}));
    }
    for (const auto& [sine, cosine] : pairs) {
        Type* type = sine->getType();
        IRBuilder<> builder(&block.getParent()->getEntryBlock().front());
        Value* sineRoom = builder.CreateAlloca(type);
        Value* cosineRoom = builder.CreateAlloca(type);
        builder.SetInsertPoint(sine->comesBefore(cosine) ? sine : cosine);
        callLibrary(builder, type->isFloatTy() ? "__nv_sincosf" : "__nv_sincos", builder.getVoidTy(),
                    {sine->getArgOperand(0), sineRoom, cosineRoom});
        const std::array results{builder.CreateLoad(type, sineRoom), builder.CreateLoad(type, cosineRoom)};
        replaceAndErase(sine, results[0]);
        replaceAndErase(cosine, results[1]);
    }
    return !pairs.empty();
}

} // namespace

bool callLibdevice(Function& function) {
    bool any = false;
    for (BasicBlock& block : function)
        any |= pairSinesWithCosines(block);
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        auto* call = dyn_cast<CallBase>(&instruction);
        std::string name = call != nullptr ? mathFunction(*call) : "";
        if (instruction.getOpcode() == Instruction::FRem) // the back end's own is not exact
            name = instruction.getType()->isFloatTy() ? "fmodf" : "fmod";
        if (name.empty())
            continue;
        IRBuilder<> builder(&instruction);
        const SmallVector<Value*> arguments(call != nullptr ? call->args() : instruction.operands());
        replaceAndErase(&instruction, callLibrary(builder, "__nv_" + name, instruction.getType(), arguments));
        any = true;
    }
    return any;
}

void fuseAbsoluteDifferences(Function& function) {
    using namespace PatternMatch;
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        Value* a = nullptr;
        Value* b = nullptr;
        Value* sum = nullptr;
        if (instruction.getType()->isIntegerTy(32) &&
            match(&instruction,
                  m_c_Add(m_OneUse(m_Intrinsic<Intrinsic::abs>(m_Sub(m_Value(a), m_Value(b)))), m_Value(sum))) &&
            computeOverflowForSignedSub(a, b, {function.getDataLayout()}) == OverflowResult::NeverOverflows) {
            IRBuilder<> builder(&instruction);
            replaceAndErase(&instruction, builder.CreateIntrinsic(Intrinsic::nvvm_sad_i, {}, {a, b, sum}));
        }
    }
}

} // namespace aira
