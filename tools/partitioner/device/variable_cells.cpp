#include "device/variable_cells.hpp"

#include "device/control_flow.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

namespace aira {

using namespace llvm;

namespace {

constexpr size_t kMaxCells = 48;

std::optional<Touch> touchOf(const Use& use, std::uint64_t offset, const DataLayout& layout) {
    auto* user = cast<Instruction>(use.getUser());
    if (const auto* block = dyn_cast<MemIntrinsic>(user)) {
        const auto* length = dyn_cast<ConstantInt>(block->getLength());
        if (length == nullptr)
            return std::nullopt;
        return Touch{user, offset, length->getZExtValue(), nullptr, use.getOperandNo() == 1, use.getOperandNo() == 0};
    }
    Type* type = nullptr;
    if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1))
        type = getLoadStoreType(user);
    else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(user) && use.getOperandNo() == 0)
        type = user->getOperand(1)->getType();
    else
        return std::nullopt;
    return Touch{user, offset, layout.getTypeStoreSize(type), type, !isa<StoreInst>(user), !isa<LoadInst>(user)};
}

void collectTouches(VariableUse& variable, const DataLayout& layout) {
    SmallVector<std::pair<Value*, std::optional<std::int64_t>>> pending{{variable.address, 0}};
    SmallPtrSet<Value*, 16> seen;
    while (!pending.empty()) {
        const auto [pointer, offset] = pending.pop_back_val();
        for (const Use& use : pointer->uses()) {
            auto* user = cast<Instruction>(use.getUser());
            if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
                APInt step(64, 0);
                const bool known = offset && isa<GetElementPtrInst>(user) &&
                                   cast<GetElementPtrInst>(user)->accumulateConstantOffset(layout, step);
                if (seen.insert(user).second)
                    pending.emplace_back(user, known ? std::optional(*offset + step.getSExtValue()) : std::nullopt);
            } else if (const auto touch = touchOf(use, offset.value_or(0), layout); touch && offset >= 0) {
                variable.touches.push_back(*touch);
                variable.written |= touch->writes;
            } else if (!user->isLifetimeStartOrEnd() && !user->isDroppable()) {
                variable.split = false;
                variable.written |=
                    touch ? touch->writes
                          : !isa<CmpInst>(user) && !(isa<MemTransferInst>(user) && use.getOperandNo() == 1);
            }
        }
    }
}

/// Cuts the touched bytes wherever a touch starts or ends, and into pieces that fit a register.
void cutIntoCells(VariableUse& variable) {
    std::set<std::uint64_t> cuts;
    for (const Touch& touch : variable.touches)
        cuts.insert({touch.offset, touch.offset + touch.size});
    for (auto cut = cuts.begin(); cut != cuts.end() && std::next(cut) != cuts.end(); ++cut) {
        const std::uint64_t size = std::min<std::uint64_t>(bit_floor(*std::next(cut) - *cut), 8);
        CellUse use;
        use.cell = {variable.slot, *cut, IntegerType::get(variable.address->getContext(), size * 8), 0};
        for (const Touch& touch : variable.touches) {
            if (*cut < touch.offset || *cut >= touch.offset + touch.size)
                continue;
            if (touch.size == size && touch.type != nullptr &&
                (touch.type->isFloatingPointTy() || touch.type->isPointerTy()))
                use.cell.type = touch.type;
            if (touch.reads)
                use.reads.push_back(touch.instruction);
            if (touch.writes)
                use.writes.push_back(touch.instruction);
        }
        if (use.reads.empty() && use.writes.empty())
            continue;
        cuts.insert(*cut + size);
        variable.cells.push_back(std::move(use));
        if (variable.cells.size() > kMaxCells) {
            variable.split = false;
            return;
        }
    }
}

std::vector<Instruction*> exposedReads(const CellUse& use, Function& body) {
    DenseMap<const BasicBlock*, const Instruction*> firstWrite;
    for (const Instruction* write : use.writes)
        if (const Instruction*& first = firstWrite[write->getParent()]; first == nullptr || write->comesBefore(first))
            first = write;
    SmallPtrSet<const BasicBlock*, 32> reached;
    SmallVector<const BasicBlock*> pending{&body.getEntryBlock()};
    while (!pending.empty())
        if (const BasicBlock* block = pending.pop_back_val();
            reached.insert(block).second && !firstWrite.contains(block))
            append_range(pending, successors(block));
    std::vector<Instruction*> exposed;
    for (Instruction* read : use.reads)
        if (const Instruction* write = firstWrite.lookup(read->getParent());
            reached.contains(read->getParent()) && (write == nullptr || !write->comesBefore(read)))
            exposed.push_back(read);
    return exposed;
}

Exposure exposureOf(const CellUse& use, Function& body, Pipeline& pipeline) {
    const std::vector<Instruction*> exposed = exposedReads(use, body);
    if (exposed.empty() || use.writes.empty())
        return exposed.empty() ? Exposure::Never : Exposure::Surely;
    const DominatorTree& dominators = pipeline.get<DominatorTreeAnalysis>(body);
    for (Instruction* read : exposed) {
        const bool first = all_of(use.writes, [&](const Instruction* write) {
            return dominators.dominates(read->getParent(), write->getParent());
        });
        const bool unreachable = none_of(
            use.writes, [&](const Instruction* write) { return write != read && isPotentiallyReachable(write, read); });
        if (unreachable || (first && runsInEveryIteration(read->getParent(), pipeline)))
            return Exposure::Surely;
    }
    return Exposure::Maybe;
}

} // namespace

VariableUse analyseVariable(CallInst* address, Pipeline& pipeline) {
    VariableUse variable;
    variable.slot = markerNumber(address, Marker::Variable).value_or(0);
    variable.address = address;
    collectTouches(variable, address->getModule()->getDataLayout());
    if (variable.split)
        cutIntoCells(variable);
    if (!variable.split)
        variable.cells.clear();
    for (CellUse& use : variable.cells)
        use.exposure = exposureOf(use, *address->getFunction(), pipeline);
    return variable;
}

} // namespace aira
