#include "device/running_totals.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

namespace aira {

using namespace llvm;

void keepTotalsInRegisters(Kernel& kernel, Function& body) {
    kernel.pipeline.run(body, "loop-simplify");
    const LoopInfo& loops = kernel.pipeline.get<LoopAnalysis>(body);
    if (loops.empty())
        return;
    ScalarEvolution& evolution = kernel.pipeline.get<ScalarEvolutionAnalysis>(body);
    const DominatorTree& before = kernel.pipeline.get<DominatorTreeAnalysis>(body);
    const PostDominatorTree& after = kernel.pipeline.get<PostDominatorTreeAnalysis>(body);
    MapVector<std::pair<const SCEV*, Type*>, std::vector<StoreInst*>> places;
    for (Instruction& instruction : instructions(body))
        if (auto* store = dyn_cast<StoreInst>(&instruction); store && store->isSimple())
            places[{evolution.getSCEV(store->getPointerOperand()), getLoadStoreType(store)}].push_back(store);

    // The address may be another in each trip of an outer loop, so the sure store must be in the same trip.
    const auto isSure = [&](const BasicBlock* block, const Loop* loop) {
        const Loop* outer = loops.getLoopFor(block);
        if (outer == loop || (outer != nullptr && !outer->contains(loop)))
            return false;
        return before.dominates(block, loop->getHeader()) ||
               (after.dominates(block, loop->getHeader()) &&
                (outer == nullptr ||
                 (outer->getLoopLatch() != nullptr && before.dominates(block, outer->getLoopLatch()))));
    };
    // A store that changes nothing, in every trip, is all that LLVM needs.
    std::vector<WeakVH> hints;
    for (const std::vector<StoreInst*>& stores : make_second_range(places))
        for (StoreInst* store : stores) {
            const Loop* loop = loops.getLoopFor(store->getParent());
            if (loop == nullptr || !loop->isLoopInvariant(store->getPointerOperand()))
                continue;
            if (none_of(stores, [&](const StoreInst* other) { return isSure(other->getParent(), loop); }))
                continue;
            IRBuilder<> builder(loop->getHeader(), loop->getHeader()->getFirstInsertionPt());
            LoadInst* old =
                builder.CreateAlignedLoad(getLoadStoreType(store), store->getPointerOperand(), store->getAlign());
            old->setAAMetadata(store->getAAMetadata());
            StoreInst* hint = builder.CreateAlignedStore(old, store->getPointerOperand(), store->getAlign());
            hint->setAAMetadata(store->getAAMetadata());
            hints.emplace_back(hint);
        }
    if (hints.empty())
        return;
    kernel.pipeline.run(body, "gvn<no-pre;no-load-pre>,loop-mssa(licm)");
    for (const WeakVH& hint : hints)
        if (hint != nullptr)
            cast<Instruction>(hint)->eraseFromParent();
    kernel.pipeline.run(body, "adce,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg");
}

} // namespace aira
