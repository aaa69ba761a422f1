#include "device/control_flow.hpp"

#include "device/markers.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IntrinsicInst.h>

namespace aira {

using namespace llvm;

namespace {

/// Whether `block` leads only to giving up or to the end of the program.
bool isDeadEnd(const BasicBlock* block) {
    return isa<UnreachableInst>(block->getTerminator()) ||
           any_of(*block, [](const Instruction& i) { return markerNumber(&i, Marker::GiveUp).has_value(); });
}

/// Whether a path from `from` reaches a block for which `isGoal` holds without passing through `avoided`.
bool escapes(BasicBlock* from, const BasicBlock* avoided, function_ref<bool(const BasicBlock*)> isGoal) {
    SmallPtrSet<const BasicBlock*, 32> seen{avoided};
    SmallVector<BasicBlock*> pending{from};
    while (!pending.empty()) {
        BasicBlock* block = pending.pop_back_val();
        if (!seen.insert(block).second || isDeadEnd(block))
            continue;
        if (isGoal(block))
            return true;
        append_range(pending, successors(block));
    }
    return false;
}

} // namespace

bool runsInEveryIteration(BasicBlock* block, Pipeline& pipeline) {
    Function& function = *block->getParent();
    const LoopInfo& loops = pipeline.get<LoopAnalysis>(function);
    for (const Loop* loop = loops.getLoopFor(block); loop != nullptr; loop = loops.getLoopFor(block)) {
        if (escapes(loop->getHeader(), block,
                    [&](const BasicBlock* b) { return loop->contains(b) && loop->isLoopLatch(b); }))
            return false;
        BranchInst* guard = loop->getLoopGuardBranch();
        block = guard != nullptr ? guard->getParent() : loop->getLoopPredecessor();
        if (block == nullptr)
            return false;
    }
    return !escapes(&function.getEntryBlock(), block,
                    [](const BasicBlock* b) { return isa<ReturnInst>(b->getTerminator()); });
}

Taint spreadTaint(ArrayRef<Value*> sources, Function& function, Pipeline& pipeline,
                  function_ref<bool(const Instruction&)> stops) {
    const PostDominatorTree& postDominators = pipeline.get<PostDominatorTreeAnalysis>(function);
    Taint taint;
    SmallVector<Value*> pending(sources);
    while (!pending.empty()) {
        Value* value = pending.pop_back_val();
        auto* instruction = dyn_cast<Instruction>(value);
        if ((instruction != nullptr && stops && stops(*instruction)) || !taint.values.insert(value).second)
            continue;
        append_range(pending, value->users());
        if (instruction == nullptr || !instruction->isTerminator())
            continue;
        const auto* node = postDominators.getNode(instruction->getParent());
        const BasicBlock* join = node != nullptr && node->getIDom() != nullptr ? node->getIDom()->getBlock() : nullptr;
        SmallVector<BasicBlock*> blocks(successors(instruction));
        while (!blocks.empty()) {
            BasicBlock* block = blocks.pop_back_val();
            for (PHINode& phi : block->phis())
                pending.push_back(&phi);
            if (block != join && taint.blocks.insert(block).second)
                append_range(blocks, successors(block));
        }
    }
    return taint;
}

bool hasEffect(const Instruction& instruction) {
    const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    return instruction.mayWriteToMemory() && (intrinsic == nullptr || !intrinsic->isAssumeLikeIntrinsic());
}

} // namespace aira
