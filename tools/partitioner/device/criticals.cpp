#include "device/criticals.hpp"

#include "device/origins.hpp"
#include "device/transactions.hpp"
#include "device/update.hpp"

namespace aira {

using namespace llvm;

namespace {

std::vector<CallInst*> criticalStarts(Function& function) {
    std::vector<CallInst*> starts = findCalls(function, "__kmpc_critical");
    append_range(starts, findCalls(function, "__kmpc_critical_with_hint"));
    return starts;
}

Verdict lowerToUpdates(Kernel& kernel) {
    Function& body = *kernel.body;
    Origins origins(kernel, body);
    const auto inside = instructionsInCriticals(body);
    std::vector<MemoryAccess> accesses = memoryAccesses(body);
    llvm::erase_if(accesses, [&](const MemoryAccess& access) {
        return !inside.contains(access.instruction) || !origins.mayBeOnHost(access.pointer());
    });

    std::vector<Update> updates;
    std::set<int> written;
    for (const MemoryAccess& access : accesses) {
        if (!access.writes)
            continue;
        written.insert(origins.groupOf(access.pointer()));
        auto* store = dyn_cast<StoreInst>(access.instruction);
        if (const auto update = store != nullptr ? Update::match(store) : std::nullopt)
            updates.push_back(*update);
        else if (store == nullptr || !isa<Constant>(store->getValueOperand()))
            return kernel.obstacle(Cause::Critical, "", access.instruction);
    }
    for (const MemoryAccess& access : accesses) {
        if (access.writes || any_of(updates, [&](const Update& update) { return update.load == access.instruction; }))
            continue;
        if (written.contains(origins.groupOf(access.pointer())))
            return kernel.obstacle(Cause::Critical, "", access.instruction);
        kernel.needsDisjoint |= !written.empty();
    }
    for (const Update& update : updates)
        update.makeAtomic();
    eraseCriticalCalls(body);
    return std::nullopt;
}

} // namespace

SmallPtrSet<const Instruction*, 32> instructionsInCriticals(Function& function) {
    const std::vector<CallInst*> ends = findCalls(function, "__kmpc_end_critical");
    SmallPtrSet<const Instruction*, 32> inside;
    for (const CallInst* start : criticalStarts(function)) {
        SmallVector<const Instruction*> pending{start->getNextNode()};
        while (!pending.empty()) {
            const Instruction* at = pending.pop_back_val();
            if ((is_contained(ends, at) && at->getOperand(2) == start->getOperand(2)) || !inside.insert(at).second)
                continue;
            if (!at->isTerminator())
                pending.push_back(at->getNextNode());
            else
                for (const BasicBlock* next : successors(at))
                    pending.push_back(&next->front());
        }
    }
    return inside;
}

void eraseCriticalCalls(Function& function) {
    for (CallInst* call : concat<CallInst*>(criticalStarts(function), findCalls(function, "__kmpc_end_critical")))
        call->eraseFromParent();
}

Verdict lowerCriticals(Kernel& kernel) {
    const Verdict verdict = criticalStarts(*kernel.body).empty() ? Verdict() : lowerToUpdates(kernel);
    return verdict && lowerToTransactions(kernel) ? Verdict() : verdict;
}

} // namespace aira
