#include "features/count.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace aira {

using namespace llvm;

namespace {

enum Feature : std::uint8_t { Instructions, Integer, Float, Logic, Loads, Stores, Calls, Branches, Complexity };

/// Whether a call is one of the intrinsics that stand for a single instruction.
bool isOperation(const Instruction& instruction) {
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    return call != nullptr &&
           (call->getType()->isIntegerTy() || is_contained({Intrinsic::fabs, Intrinsic::fma, Intrinsic::fmuladd,
                                                            Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::copysign},
                                                           call->getIntrinsicID()));
}

void count(const Instruction& instruction, double weight, Features& features) {
    const auto add = [&](Feature feature, bool applies) { features.at(feature) += applies ? weight : 0; };
    const bool logic = instruction.isBitwiseLogicOp() || instruction.isShift() || isa<CmpInst, SelectInst>(instruction);
    const bool update = isa<AtomicRMWInst, AtomicCmpXchgInst, MemTransferInst>(instruction);
    add(Instructions, true);
    add(Logic, logic);
    add(Integer,
        !logic && (isa<GetElementPtrInst>(instruction) || (instruction.getType()->isIntOrIntVectorTy() &&
                                                           (instruction.isBinaryOp() || isOperation(instruction)))));
    add(Loads, update || isa<LoadInst>(instruction));
    add(Stores, update || isa<StoreInst, MemSetInst>(instruction));
    add(Calls, isa<CallBase>(instruction) && !isOperation(instruction) && !isa<MemIntrinsic>(instruction));
    add(Branches, instruction.isTerminator() && instruction.getNumSuccessors() > 1);
    features[Float] += weight * floatOperationsIn(instruction);
}

} // namespace

bool isFree(const Instruction& instruction) {
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    return isa<PHINode, AllocaInst, FreezeInst>(instruction) || (call != nullptr && call->isAssumeLikeIntrinsic());
}

double floatOperationsIn(const Instruction& instruction) {
    if (!instruction.getType()->isFPOrFPVectorTy())
        return 0;
    if (const auto* call = dyn_cast<IntrinsicInst>(&instruction);
        call && is_contained({Intrinsic::fma, Intrinsic::fmuladd}, call->getIntrinsicID()))
        return 2;
    return instruction.isBinaryOp() || instruction.isUnaryOp() || isOperation(instruction) ||
                   isa<AtomicRMWInst>(instruction)
               ? 1
               : 0;
}

Features countFeatures(const Function& function, const BlockFrequencyInfo& frequencies,
                       function_ref<bool(const Value*)> isIgnored) {
    Features features{};
    features[Complexity] = 1;
    const auto entry = static_cast<double>(frequencies.getEntryFreq().getFrequency());
    for (const BasicBlock& block : function) {
        const double weight = static_cast<double>(frequencies.getBlockFreq(&block).getFrequency()) / entry;
        for (const Instruction& instruction : block)
            if (!isFree(instruction) && !isIgnored(&instruction))
                count(instruction, weight, features);
        features[Complexity] += std::max(block.getTerminator()->getNumSuccessors(), 1U) - 1;
    }
    return features;
}

} // namespace aira
