#include "device/roles.hpp"

#include "device/control_flow.hpp"
#include "device/criticals.hpp"
#include "device/data_flow.hpp"
#include "device/update.hpp"

#include <llvm/IR/InstIterator.h>

#include <numeric>

namespace aira {

using namespace llvm;

namespace {

/// Whether every write stores one and the same constant.
bool setsFlag(const CellUse& use) {
    return all_of(use.writes, [&](const Instruction* write) {
        return isa<StoreInst>(write) && isa<Constant>(write->getOperand(0)) &&
               write->getOperand(0) == use.writes.front()->getOperand(0);
    });
}

/// Whether merging the threads' values by `merge` gives the same when thread 0 has had all the iterations.
bool survivesMerge(const Carrier& carrier, const CellUse& use, bool isFirstCell, StringRef merge) {
    if (carrier.kind == Carrier::Kind::Folded)
        return operatorMeans(merge, carrier.fold) || (carrier.fold == Fold::Or && is_contained({"||", "="}, merge));
    if (carrier.kind == Carrier::Kind::Latest)
        return merge == "=" || (setsFlag(use) && is_contained({"|", "||", "&", "&&"}, merge));
    const std::optional<Fold> fold = foldOfPredicate(carrier.better);
    return isFirstCell ? fold && operatorMeans(merge, *fold) : is_contained({"=", "min", "max"}, merge);
}

/// The values that no operand of a built-in `reduction` can change, for each reading of `type`.
SmallVector<Constant*> absorbingValues(StringRef reduction, Type* type) {
    const bool real = type->isFloatingPointTy();
    Constant* zero = Constant::getNullValue(type);
    Constant* one = identityOf(Fold::Multiply, type);
    if (reduction == "min" || reduction == "max") {
        const bool least = reduction == "min";
        if (real)
            return {ConstantFP::getInfinity(type, least)};
        return {identityOf(least ? Fold::SignedMax : Fold::SignedMin, type),
                identityOf(least ? Fold::UnsignedMax : Fold::UnsignedMin, type), least ? zero : one};
    }
    const bool mayBeBool = type->isIntegerTy(8);
    if (reduction == "&&" || reduction == "&" || (reduction == "*" && mayBeBool))
        return {zero};
    if (reduction == "||" || ((reduction == "+" || reduction == "|") && mayBeBool))
        return {one};
    return {};
}

class Classifier {
public:
    Classifier(Kernel& kernel, Roles& roles) : kernel_(kernel), roles_(roles) {}

    Verdict run(const std::vector<VariableUse*>& variables) {
        std::vector<const CellUse*> uses;
        for (const VariableUse* variable : variables)
            for (const CellUse& use : variable->cells)
                uses.push_back(&use);
        const auto isDeclared = [&](const CellUse* use) {
            return captureOf(use->cell.slot).sharing == Sharing::Reduction;
        };
        const auto isCarried = [](const CellUse* use) {
            return use->exposure != Exposure::Never && !use->writes.empty();
        };
        if (any_of(uses, isDeclared) || any_of(uses, isCarried)) {
            inCritical_ = instructionsInCriticals(*kernel_.body);
            const DataFlow flow(kernel_, variables);
            for (const VariableUse* variable : variables)
                if (const CellUse* front = variable->cells.data(); isDeclared(front))
                    if (Verdict verdict =
                            classifyReduction(*variable, flow, static_cast<int>(find(uses, front) - uses.begin())))
                        return verdict;
            for (const auto& [number, use] : enumerate(uses))
                if (!isDeclared(use) && isCarried(use) && !roles_.cells.contains(keyOf(use->cell)))
                    if (Verdict verdict = classifyExposed(uses, static_cast<int>(number), flow))
                        return verdict;
        }
        for (const CellUse* use : uses) {
            const auto role = roles_.cells.find(keyOf(use->cell));
            const bool checked = role != roles_.cells.end() && role->second == Role::Checked;
            if (isDeclared(use) || use->writes.empty() || (role != roles_.cells.end() && !checked))
                continue;
            const Carrier carrier = carrierOfWrites(*use);
            if (Verdict verdict = carry(carrier, {use}))
                return verdict;
            if (carrier.sets == nullptr)
                roles_.cells[keyOf(use->cell)] = checked ? Role::Checked : Role::Temporary;
        }
        return std::nullopt;
    }

private:
    [[nodiscard]] const Capture& captureOf(unsigned slot) const { return kernel_.plan.captures[slot]; }

    /// For a cell that no iteration reads of another. The writes to a flag have no order, which frees the loops.
    [[nodiscard]] Carrier carrierOfWrites(const CellUse& use) const {
        Carrier carrier;
        carrier.sets = captureOf(use.cell.slot).sharing == Sharing::Shared ? flagValue(use) : nullptr;
        if (carrier.sets != nullptr) {
            carrier.kind = Carrier::Kind::Folded;
            carrier.fold = Fold::Or;
        }
        return carrier;
    }

    [[nodiscard]] bool isSynchronised(const CellUse& use) const {
        return captureOf(use.cell.slot).sharing != Sharing::Shared || roles_.atomic.contains(use.cell.slot) ||
               all_of(use.writes, [&](const Instruction* write) { return inCritical_.contains(write); });
    }

    [[nodiscard]] Obstacle blame(Cause cause, const CellUse& use) const {
        return kernel_.obstacle(cause, captureOf(use.cell.slot).name,
                                use.reads.empty() ? use.writes.front() : use.reads.front());
    }

    /// Adds a carrier, and notes if the threads go on to use their own shares of it.
    Verdict carry(Carrier carrier, ArrayRef<const CellUse*> uses) {
        for (const CellUse* use : uses) {
            const Capture& capture = captureOf(use->cell.slot);
            if (capture.sharing == Sharing::ThreadPrivate && capture.afterwards != Afterwards::Dead &&
                (capture.afterwards == Afterwards::Used ||
                 !survivesMerge(carrier, *use, use == uses.front(), capture.reduction)))
                kernel_.shareObstacle = kernel_.shareObstacle.value_or(blame(Cause::LeftInThread, *use));
            if (carrier.kind != Carrier::Kind::Latest && capture.afterwards == Afterwards::Used &&
                (capture.sharing == Sharing::Private || capture.sharing == Sharing::FirstPrivate))
                return blame(Cause::Carried, *use);
            carrier.cells.push_back(use->cell);
            roles_.cells[keyOf(use->cell)] = Role::Carried;
        }
        if (any_of(uses, [&](const CellUse* use) { return captureOf(use->cell.slot).afterwards != Afterwards::Dead; }))
            kernel_.carriers.push_back(std::move(carrier));
        return std::nullopt;
    }

    Verdict classifyReduction(const VariableUse& variable, const DataFlow& flow, int first) {
        const Capture& capture = captureOf(variable.slot);
        std::vector<int> cells(variable.cells.size());
        std::iota(cells.begin(), cells.end(), first);
        const CellUse& front = variable.cells.front();
        const bool arithmetic = is_contained({"+", "-", "*", "^"}, capture.reduction);
        const bool builtIn = arithmetic || is_contained({"min", "max", "&", "|", "&&", "||"}, capture.reduction);
        const bool overwritten = cells.size() == 1 && front.exposure == Exposure::Never &&
                                 (arithmetic || !front.reads.empty() || !all_of(front.writes, [&](Instruction* write) {
                                      return !runsInEveryIteration(write->getParent(), kernel_.pipeline);
                                  }));
        if (overwritten && capture.afterwards == Afterwards::Dead) {
            roles_.scratchReductions.insert(variable.slot);
            return std::nullopt;
        }
        const bool scalar =
            cells.size() == 1 && kernel_.layout().getTypeStoreSize(front.cell.type) == kernel_.sizes[variable.slot];
        if (overwritten || flow.leaks(cells) || (scalar && builtIn && !accumulates(front, flow, first)))
            return blame(Cause::ReductionMisuse, front);
        for (const auto& [cell, use] : zip(cells, variable.cells)) {
            const auto best = flow.bestOf(cell);
            roles_.folds[keyOf(use.cell)] = best ? foldOfPredicate(best->better) : flow.foldOf(cell);
        }
        return std::nullopt;
    }

    /// Whether the body does to a scalar what the operator in its reduction clause does.
    [[nodiscard]] bool accumulates(const CellUse& use, const DataFlow& flow, int cell) const {
        const std::string& reduction = captureOf(use.cell.slot).reduction;
        const bool logical = reduction == "&&" || reduction == "||";
        if (const std::optional<Fold> fold = flow.foldOf(cell); fold && !logical)
            return operatorMeans(reduction, *fold);
        if (const auto best = flow.bestOf(cell); best && !logical)
            return operatorMeans(reduction, foldOfPredicate(best->better).value_or(Fold::Add));
        if (use.reads.empty() && setsFlag(use) && !is_contained({"+", "-", "*", "^"}, reduction))
            return true;
        // `&&`, `||`, and whatever is computed in a wider type take too many forms to match one by one.
        return any_of(absorbingValues(reduction, use.cell.type),
                      [&](Constant* value) { return flow.keeps(cell, value); });
    }

    Verdict classifyExposed(const std::vector<const CellUse*>& uses, int number, const DataFlow& flow) {
        const CellUse& use = *uses[number];
        const Sharing sharing = captureOf(use.cell.slot).sharing;
        Carrier carrier;
        if (const auto fold = flow.foldOf(number);
            fold && (isSynchronised(use) || fold == Fold::Or || fold == Fold::And)) {
            carrier.kind = Carrier::Kind::Folded;
            carrier.fold = *fold;
            return carry(carrier, {&use});
        }
        if (const auto best = flow.bestOf(number)) {
            std::vector<const CellUse*> members{&use};
            for (const int companion : best->companions)
                members.push_back(uses[companion]);
            if (all_of(members, [&](const CellUse* m) {
                    return isSynchronised(*m) && captureOf(m->cell.slot).sharing != Sharing::Reduction;
                })) {
                carrier.kind = Carrier::Kind::Best;
                carrier.better = best->better;
                return carry(carrier, members);
            }
        }
        if (use.exposure == Exposure::Surely || sharing == Sharing::FirstPrivate) {
            if (sharing != Sharing::Shared)
                return blame(Cause::Carried, use);
            return blame(isSynchronised(use) ? Cause::Critical : Cause::Race, use);
        }
        roles_.cells[keyOf(use.cell)] = Role::Checked;
        return std::nullopt;
    }

    Kernel& kernel_;
    Roles& roles_;
    SmallPtrSet<const Instruction*, 32> inCritical_;
};

} // namespace

ConstantInt* flagValue(const CellUse& use) {
    auto* value = use.reads.empty() && !use.writes.empty() && setsFlag(use)
                      ? dyn_cast<ConstantInt>(use.writes.front()->getOperand(0))
                      : nullptr;
    return value != nullptr && value->getType() == use.cell.type ? value : nullptr;
}

bool livesInRegisters(const KernelPlan& plan, const VariableUse& variable) {
    const Capture& capture = plan.captures[variable.slot];
    if (!variable.split || variable.cells.empty() || (capture.elementwise && variable.written))
        return false;
    if (capture.sharing != Sharing::Shared)
        return true;
    const auto isTemporary = [](const CellUse& use) { return use.exposure == Exposure::Never && !use.reads.empty(); };
    // Iterations that test a flag before they set it gain from seeing each other's writes.
    const auto isFlag = [](const CellUse& use) {
        return use.exposure == Exposure::Surely && !use.writes.empty() &&
               all_of(use.writes, [](const Instruction* write) {
                   return isa<StoreInst>(write) && isa<Constant>(write->getOperand(0));
               });
    };
    return capture.aliased ? all_of(variable.cells, isTemporary) : none_of(variable.cells, isFlag);
}

bool agreesWithCombiner(const Carrier& carrier, const Cell& cell, const Roles& roles) {
    const DataLayout& layout = carrier.combiner->getParent()->getDataLayout();
    const std::optional<Fold> own = roles.folds.at(keyOf(cell));
    return all_of(instructions(*carrier.combiner), [&](Instruction& instruction) {
        auto* store = dyn_cast<StoreInst>(&instruction);
        const std::optional<Update> update = store != nullptr ? Update::match(store) : std::nullopt;
        if (!update || update->load->getType() != cell.type)
            return true;
        APInt offset(64, 0);
        if (!isa<LoadInst>(store->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true)) ||
            offset != cell.offset)
            return true;
        return own ? own == update->fold : !is_contained({Fold::Add, Fold::Multiply, Fold::Xor}, update->fold);
    });
}

Verdict assignRoles(Kernel& kernel, const std::vector<VariableUse*>& variables, Roles& roles) {
    return Classifier(kernel, roles).run(variables);
}

} // namespace aira
