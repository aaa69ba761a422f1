#include "device/data_flow.hpp"

#include "device/control_flow.hpp"
#include "device/criticals.hpp"

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <set>

namespace aira {

using namespace llvm;

namespace {

using Guard = std::pair<Value*, bool>; ///< A condition, and the value that it has.

/// A place where a cell's value is replaced by one that does not come from it.
struct Assignment {
    Value* value;
    std::vector<Guard> guards; ///< Innermost first.
};

std::vector<Guard> guardsOf(BasicBlock* from, BasicBlock* to) {
    std::vector<Guard> guards;
    for (; from != nullptr; to = from, from = from->getSinglePredecessor())
        if (const auto* branch = dyn_cast<BranchInst>(from->getTerminator()); branch && branch->isConditional())
            guards.emplace_back(branch->getCondition(), branch->getSuccessor(0) == to);
    return guards;
}

/// Follows `start` through phis and selects into `chain`, and lists what else flows into them.
std::vector<Assignment> updatesOf(Value* start, SmallSetVector<Value*, 8>& chain) {
    chain.insert(start);
    for (size_t next = 0; next < chain.size(); ++next)
        for (const Use& use : chain[next]->uses())
            if (isa<PHINode>(use.getUser()) || (isa<SelectInst>(use.getUser()) && use.getOperandNo() != 0))
                chain.insert(use.getUser());
    std::vector<Assignment> updates;
    for (Value* member : drop_begin(chain)) {
        if (auto* phi = dyn_cast<PHINode>(member)) {
            for (const Use& incoming : phi->incoming_values())
                if (!chain.contains(incoming))
                    updates.push_back({incoming, guardsOf(phi->getIncomingBlock(incoming), phi->getParent())});
            continue;
        }
        auto* choice = cast<SelectInst>(member);
        for (const bool side : {true, false})
            if (Value* value = choice->getOperand(side ? 1 : 2); !chain.contains(value))
                updates.push_back({value, {{choice->getCondition(), side}}});
    }
    return updates;
}

/// The test of `value` against the running best that `guard` implies. Adds the conditions it used to `explained`.
std::optional<CmpInst::Predicate> testIn(Guard guard, const Value* value, const SmallSetVector<Value*, 8>& chain,
                                         SmallPtrSetImpl<Value*>& explained) {
    using namespace PatternMatch;
    Value* left = nullptr;
    Value* right = nullptr;
    std::optional<CmpInst::Predicate> predicate;
    if (guard.second ? match(guard.first, m_LogicalAnd(m_Value(left), m_Value(right)))
                     : match(guard.first, m_LogicalOr(m_Value(left), m_Value(right)))) {
        predicate = testIn({left, guard.second}, value, chain, explained);
        predicate = predicate ? predicate : testIn({right, guard.second}, value, chain, explained);
    } else if (const auto* test = dyn_cast<CmpInst>(guard.first)) {
        if (test->getOperand(0) == value && chain.contains(test->getOperand(1)))
            predicate = test->getPredicate();
        else if (test->getOperand(1) == value && chain.contains(test->getOperand(0)))
            predicate = test->getSwappedPredicate();
        if (predicate && !guard.second)
            predicate = CmpInst::getInversePredicate(*predicate);
    }
    if (predicate)
        explained.insert(guard.first);
    return predicate;
}

std::set<Guard> innermostGuards(const std::vector<Assignment>& updates) {
    std::set<Guard> guards;
    for (const Assignment& update : updates)
        guards.insert(update.guards.empty() ? Guard() : update.guards.front());
    return guards;
}

bool controlsEffects(const Taint& taint) {
    return any_of(taint.blocks, [](const BasicBlock* block) { return any_of(*block, hasEffect); });
}

} // namespace

DataFlow::DataFlow(Kernel& kernel, ArrayRef<VariableUse*> variables) : pipeline_(kernel.pipeline) {
    ValueToValueMapTy copies;
    copy_ = CloneFunction(kernel.body, copies);
    eraseCriticalCalls(*copy_);
    IRBuilder<> entry(&copy_->getEntryBlock().front());
    IRBuilder<> exit(endOfIteration(*copy_));
    int number = 0;
    for (const VariableUse* variable : variables) {
        const Cell& last = variable->cells.back().cell;
        Value* storage = entry.CreateAlloca(ArrayType::get(entry.getInt8Ty(), last.offset + 8));
        cast<Instruction>(copies[variable->address])->replaceAllUsesWith(storage);
        for (const CellUse& use : variable->cells) {
            Value* address = entry.CreateConstGEP1_64(entry.getInt8Ty(), storage, use.cell.offset);
            entry.CreateStore(createMarker(entry, Marker::In, use.cell.type, number), address);
            createMarker(exit, Marker::Out, exit.getVoidTy(), number++, exit.CreateLoad(use.cell.type, address));
        }
    }
    pipeline_.run(*copy_, "sroa,early-cse<memssa>,simplifycfg,early-cse<memssa>,adce");
    for (CallInst* call : findMarkers(*copy_, Marker::In))
        in_[markerNumber(call, Marker::In).value_or(0)] = call;
    for (CallInst* call : findMarkers(*copy_, Marker::Out))
        out_[markerNumber(call, Marker::Out).value_or(0)] = call;
}

DataFlow::~DataFlow() {
    pipeline_.forget();
    copy_->eraseFromParent();
}

std::optional<Fold> DataFlow::foldOf(int cell) const {
    if (!in_.contains(cell))
        return std::nullopt;
    const auto found = matchAccumulation(
        in_.at(cell), [&](const Use& use) { return markerNumber(use.getUser(), Marker::Out) == cell; });
    return found && !found->ends.empty() ? found->fold : std::nullopt;
}

bool DataFlow::leaks(ArrayRef<int> cells) const {
    std::vector<Value*> sources;
    for (const int cell : cells)
        if (in_.contains(cell))
            sources.push_back(in_.at(cell));
    const Taint taint = spreadTaint(sources, *copy_, pipeline_);
    return controlsEffects(taint) || any_of(taint.values, [&](const Value* value) {
               return hasEffect(*cast<Instruction>(value)) && !is_contained(cells, markerNumber(value, Marker::Out));
           });
}

bool DataFlow::keeps(int cell, Constant* value) const {
    if (!in_.contains(cell))
        return false;
    ValueToValueMapTy copies;
    Function* trial = CloneFunction(copy_, copies);
    copies[in_.at(cell)]->replaceAllUsesWith(value);
    pipeline_.run(*trial, "sccp,instcombine<no-verify-fixpoint>,simplifycfg,sccp,instcombine<no-verify-fixpoint>");
    const bool kept = all_of(findMarkers(*trial, Marker::Out), [&](const CallInst* out) {
        return markerNumber(out, Marker::Out) != cell || out->getArgOperand(0) == value;
    });
    trial->eraseFromParent();
    return kept;
}

std::optional<DataFlow::Best> DataFlow::bestOf(int cell) const {
    if (!in_.contains(cell))
        return std::nullopt;
    const Taint taint = spreadTaint({in_.at(cell)}, *copy_, pipeline_);
    SmallSetVector<Value*, 8> chain;
    const std::vector<Assignment> updates = updatesOf(in_.at(cell), chain);
    SmallPtrSet<Value*, 16> explained(chain.begin(), chain.end());
    std::set<CmpInst::Predicate> tests;
    for (const Assignment& update : updates) {
        std::optional<CmpInst::Predicate> test;
        for (const Guard& guard : update.guards)
            test = test ? test : testIn(guard, update.value, chain, explained);
        tests.insert(test.value_or(CmpInst::BAD_ICMP_PREDICATE));
    }
    if (tests.size() != 1 || !foldOfPredicate(*tests.begin()) || controlsEffects(taint))
        return std::nullopt;

    Best best{*tests.begin(), {}};
    for (const auto& [other, out] : out_) {
        if (!taint.values.contains(out))
            continue;
        explained.insert(out);
        if (other == cell)
            continue;
        SmallSetVector<Value*, 8> companion;
        if (!in_.contains(other) || innermostGuards(updatesOf(in_.at(other), companion)) != innermostGuards(updates) ||
            leaks({other}))
            return std::nullopt;
        explained.insert(companion.begin(), companion.end());
        best.companions.push_back(other);
    }
    const bool understood =
        all_of(taint.values, [&](Value* value) { return explained.contains(value) || isa<BranchInst>(value); });
    return understood ? std::optional(best) : std::nullopt;
}

} // namespace aira
