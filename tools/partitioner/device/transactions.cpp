#include "device/transactions.hpp"

#include "device/control_flow.hpp"
#include "device/criticals.hpp"
#include "device/inline.hpp"
#include "device/origins.hpp"
#include "device/support.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace aira {

using namespace llvm;

namespace {

using Instructions = SmallPtrSet<const Instruction*, 32>;

/// Whether the sections are short, write only after looking at what they guard, and are not how iterations wait.
bool onlyKeepsBest(Kernel& kernel, const Instructions& inside, ArrayRef<MemoryAccess> accesses) {
    Function& body = *kernel.body;
    Origins origins(kernel, body);
    std::set<int> written;
    for (const MemoryAccess& access : accesses)
        if (access.writes)
            written.insert(origins.groupOf(access.pointer()));
    std::vector<Value*> guarded;
    for (const MemoryAccess& access : accesses)
        if (access.reads && written.contains(origins.groupOf(access.pointer())))
            guarded.push_back(access.instruction);
    const Taint taint = spreadTaint(guarded, body, kernel.pipeline);
    const LoopInfo& loops = kernel.pipeline.get<LoopAnalysis>(body);
    // A store of something computed from the guarded values counts them up, and then every execution wants the lock.
    const Taint data =
        spreadTaint(guarded, body, kernel.pipeline, [](const Instruction& i) { return i.isTerminator(); });
    return all_of(accesses,
                  [&](const MemoryAccess& access) {
                      return !access.instruction->isAtomic() &&
                             (!access.writes || taint.blocks.contains(access.instruction->getParent()));
                  }) &&
           none_of(data.values,
                   [](const Value* value) {
                       return isa<BinaryOperator>(value) && any_of(value->users(), IsaPred<StoreInst>);
                   }) &&
           none_of(taint.values,
                   [&](const Value* value) {
                       const auto* instruction = cast<Instruction>(value);
                       const Loop* loop = loops.getLoopFor(instruction->getParent());
                       return instruction->isTerminator() && loop != nullptr &&
                              loop->isLoopExiting(instruction->getParent());
                   }) &&
           none_of(inside, [](const Instruction* instruction) {
               return markerNumber(instruction, Marker::GiveUp).has_value();
           });
}

/// Goes back to `restart` unless `function` succeeds just before `instruction`.
void retryUnless(StringRef function, Instruction* instruction, Value* transaction, BasicBlock* restart) {
    IRBuilder<> builder(instruction);
    Value* failed = builder.CreateIsNull(callLibrary(builder, function, builder.getInt64Ty(), {transaction}));
    ReplaceInstWithInst(SplitBlockAndInsertIfThen(failed, instruction, true), BranchInst::Create(restart));
}

} // namespace

bool lowerToTransactions(Kernel& kernel) {
    Function& body = *kernel.body;
    kernel.pipeline.forget();
    const Instructions inside = instructionsInCriticals(body);
    std::vector<MemoryAccess> accesses = memoryAccesses(body);
    llvm::erase_if(accesses, [&](const MemoryAccess& access) { return !inside.contains(access.instruction); });
    const std::vector<CallInst*> starts = findCalls(body, "__kmpc_critical");
    if (starts.size() != 1 || !findCalls(body, "__kmpc_critical_with_hint").empty() ||
        !onlyKeepsBest(kernel, inside, accesses))
        return false;

    IRBuilder<> builder(&body.getEntryBlock().front());
    Value* transaction = builder.CreateAlloca(builder.getInt64Ty());
    BasicBlock* restart = SplitBlock(starts.front()->getParent(), starts.front());
    builder.SetInsertPoint(starts.front());
    callLibrary(builder, "aira_transaction_begin", builder.getVoidTy(), {transaction});
    for (const MemoryAccess& access : accesses) {
        if (access.writes)
            retryUnless("aira_transaction_lock", access.instruction, transaction, restart);
        if (auto* load = dyn_cast<LoadInst>(access.instruction))
            load->setVolatile(true);
    }
    for (CallInst* end : findCalls(body, "__kmpc_end_critical"))
        retryUnless("aira_transaction_end", end, transaction, restart);
    eraseCriticalCalls(body);
    return inlineCallees(body, kernel.pipeline);
}

} // namespace aira
