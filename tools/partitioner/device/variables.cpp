#include "device/variables.hpp"

#include "device/bind.hpp"
#include "device/control_flow.hpp"
#include "device/criticals.hpp"
#include "device/data_flow.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <numeric>

namespace aira {

using namespace llvm;

namespace {

constexpr unsigned kMaxStateBytes = 1024; // skeleton.h's AIRA_MAX_STATE_WORDS

class Placer {
public:
    explicit Placer(Kernel& kernel)
        : kernel_(kernel), entry_(&kernel.body->getEntryBlock().front()), exit_(endOfIteration(*kernel.body)) {
        entry_.SetInsertPoint(entry_.CreateIntrinsic(Intrinsic::donothing, {}, {}));
    }

    Verdict run() {
        kernel_.pipeline.forget();
        for (const unsigned slot : kernel_.plan.countSlots)
            requireUniform(slot, 8);
        std::vector<VariableUse> variables;
        for (CallInst* address : markersOfVariables())
            variables.push_back(analyse(address));
        std::vector<VariableUse*> scalars;
        for (VariableUse& variable : variables)
            if (variable.written && livesInRegisters(variable))
                scalars.push_back(&variable);
        if (Verdict verdict = classify(scalars))
            return verdict;
        for (VariableUse& variable : variables)
            if (Verdict verdict = livesInRegisters(variable) ? placeInRegisters(variable) : placeWhole(variable))
                return verdict;
        finishCarriers();
        for (const auto& [read, flag] : checks_)
            giveUpBefore(read, IRBuilder<>(read).CreateNot(IRBuilder<>(read).CreateLoad(entry_.getInt1Ty(), flag)));
        for (CallInst* size : findMarkers(*kernel_.body, Marker::Size))
            size->eraseFromParent();
        if (kernel_.stateBytes > kMaxStateBytes)
            return kernel_.obstacle(Cause::TooLarge, "its results take more than 1024 bytes", nullptr);
        return std::nullopt;
    }

private:
    enum class Role : std::uint8_t { Temporary, Checked, Carried };
    using CellKey = std::pair<unsigned, std::uint64_t>;

    static CellKey keyOf(const Cell& cell) { return {cell.slot, cell.offset}; }
    [[nodiscard]] const Capture& captureOf(unsigned slot) const { return kernel_.plan.captures[slot]; }

    /// One for each variable that the body uses, and for each reduction whether it does or not.
    std::vector<CallInst*> markersOfVariables() {
        std::map<unsigned, CallInst*> markers;
        const auto markerOf = [&](unsigned slot) {
            CallInst*& marker = markers[slot];
            return marker != nullptr ? marker
                                     : marker = createMarker(entry_, Marker::Variable, entry_.getPtrTy(), slot);
        };
        for (CallInst* call : findMarkers(*kernel_.body, Marker::Variable))
            replaceAndErase(call, markerOf(markerNumber(call, Marker::Variable).value_or(0)));
        for (const auto& [slot, capture] : enumerate(kernel_.plan.captures))
            if (capture.sharing == Sharing::Reduction)
                markerOf(slot);
        const auto calls = make_second_range(markers);
        return {calls.begin(), calls.end()};
    }

    /// Atomic updates whose results nobody wants, of a variable that nothing else uses, are a reduction.
    VariableUse analyse(CallInst* address) {
        VariableUse variable = analyseVariable(address, kernel_.pipeline);
        const auto all = [&](auto test) {
            return all_of(variable.touches, [&](const Touch& t) { return test(t.instruction); });
        };
        if (all([](const Instruction* i) { return !i->isAtomic(); }))
            return variable;
        const auto* first = dyn_cast<AtomicRMWInst>(variable.touches.front().instruction);
        const bool folds = first != nullptr && all([&](const Instruction* i) {
                               return isa<AtomicRMWInst>(i) && i->use_empty() &&
                                      cast<AtomicRMWInst>(i)->getOperation() == first->getOperation();
                           });
        if (!variable.split || captureOf(variable.slot).aliased || (!folds && !all(IsaPred<StoreInst>))) {
            variable.split = false;
            return variable;
        }
        for (const Touch& touch : variable.touches)
            if (auto* store = dyn_cast<StoreInst>(touch.instruction))
                store->setAtomic(AtomicOrdering::NotAtomic);
            else
                lowerAtomicRMWInst(cast<AtomicRMWInst>(touch.instruction));
        synchronised_.insert(variable.slot);
        return analyseVariable(address, kernel_.pipeline);
    }

    [[nodiscard]] bool livesInRegisters(const VariableUse& variable) const {
        const Capture& capture = captureOf(variable.slot);
        if (!variable.split || variable.cells.empty() || (capture.elementwise && variable.written))
            return false;
        if (capture.sharing != Sharing::Shared)
            return true;
        const auto isTemporary = [](const CellUse& use) {
            return use.exposure == Exposure::Never && !use.reads.empty();
        };
        // Iterations that test a flag before they set it gain from seeing each other's writes.
        const auto isFlag = [](const CellUse& use) {
            return use.exposure == Exposure::Surely && !use.writes.empty() &&
                   all_of(use.writes, [](const Instruction* write) {
                       return isa<StoreInst>(write) && isa<Constant>(write->getOperand(0));
                   });
        };
        return capture.aliased ? all_of(variable.cells, isTemporary) : none_of(variable.cells, isFlag);
    }

    [[nodiscard]] bool isSynchronised(const CellUse& use) const {
        return captureOf(use.cell.slot).sharing != Sharing::Shared || synchronised_.contains(use.cell.slot) ||
               all_of(use.writes, [&](const Instruction* write) { return inCritical_.contains(write); });
    }

    [[nodiscard]] Obstacle blame(Cause cause, const CellUse& use) const {
        return kernel_.obstacle(cause, captureOf(use.cell.slot).name,
                                use.reads.empty() ? use.writes.front() : use.reads.front());
    }

    /// Adds a carrier, unless the threads go on to use their own shares of it.
    Verdict carry(Carrier carrier, ArrayRef<const CellUse*> uses) {
        for (const CellUse* use : uses) {
            const Capture& capture = captureOf(use->cell.slot);
            if (capture.sharing == Sharing::ThreadPrivate && capture.afterwards == Afterwards::Used)
                return blame(Cause::LeftInThread, *use);
            if (carrier.kind != Carrier::Kind::Latest && capture.afterwards == Afterwards::Used &&
                (capture.sharing == Sharing::Private || capture.sharing == Sharing::FirstPrivate))
                return blame(Cause::Carried, *use);
            carrier.cells.push_back(use->cell);
            roles_[keyOf(use->cell)] = Role::Carried;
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
        const std::optional<Fold> fold = flow.foldOf(first);
        const bool arithmetic = is_contained({"+", "-", "*", "^"}, capture.reduction);
        const bool builtIn = arithmetic || is_contained({"min", "max", "&", "|"}, capture.reduction);
        const bool overwritten = cells.size() == 1 && front.exposure == Exposure::Never &&
                                 (arithmetic || !front.reads.empty() || !all_of(front.writes, [&](Instruction* write) {
                                      return !runsInEveryIteration(write->getParent(), kernel_.pipeline);
                                  }));
        if (overwritten && capture.afterwards == Afterwards::Dead) {
            scratchReductions_.insert(variable.slot);
            return std::nullopt;
        }
        const bool scalar =
            cells.size() == 1 && kernel_.layout().getTypeStoreSize(front.cell.type) == kernel_.sizes[variable.slot];
        const bool isBool = front.cell.type->isIntegerTy(8) && !fold && !overwritten && capture.reduction != "^";
        if (overwritten || flow.leaks(cells) ||
            (scalar && builtIn && !isBool && (fold ? !operatorMeans(capture.reduction, *fold) : arithmetic)))
            return blame(Cause::ReductionMisuse, front);
        return std::nullopt;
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
        roles_[keyOf(use.cell)] = Role::Checked;
        return std::nullopt;
    }

    Verdict classify(const std::vector<VariableUse*>& variables) {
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
                if (!isDeclared(use) && isCarried(use) && !roles_.contains(keyOf(use->cell)))
                    if (Verdict verdict = classifyExposed(uses, static_cast<int>(number), flow))
                        return verdict;
        }
        for (const CellUse* use : uses) {
            const auto role = roles_.find(keyOf(use->cell));
            const bool checked = role != roles_.end() && role->second == Role::Checked;
            if (isDeclared(use) || use->writes.empty() || (role != roles_.end() && !checked))
                continue;
            if (Verdict verdict = carry({}, {use}))
                return verdict;
            roles_[keyOf(use->cell)] = checked ? Role::Checked : Role::Temporary;
        }
        return std::nullopt;
    }

    void requireUniform(unsigned slot, std::uint64_t size) {
        if (kernel_.plan.kind == SiteKind::TeamLoop && uniform_.insert(slot).second)
            kernel_.image.uniforms.push_back(
                {{static_cast<std::int32_t>(slot), static_cast<std::uint32_t>(size), nullptr}, captureOf(slot).name});
    }

    /// For a variable whose value the iterations read.
    Verdict requireSameInAllThreads(const VariableUse& variable, const Instruction* use) {
        const Capture& capture = captureOf(variable.slot);
        if (capture.sharing == Sharing::ThreadPrivate &&
            (kernel_.plan.kind != SiteKind::TeamLoop || kernel_.sizes[variable.slot] == 0))
            return kernel_.obstacle(Cause::ThreadLocal, capture.name, use);
        const bool byAddress = capture.sharing == Sharing::Shared && capture.passing == Passing::Address &&
                               !capture.name.starts_with("aira_");
        if (!capture.ownsMemory)
            requireUniform(variable.slot, byAddress ? 0 : kernel_.sizes[variable.slot]);
        return std::nullopt;
    }

    Value* initialValue(IRBuilderBase& builder, const Cell& cell) {
        const std::uint64_t size = kernel_.layout().getTypeStoreSize(cell.type);
        return Kernel::valueOf(builder, kernel_.expressions.slotValue(cell.slot, cell.offset, size), cell.type);
    }

    Value* addressOf(const Cell& cell) {
        return entry_.CreateConstGEP1_64(entry_.getInt8Ty(), storage_.at(cell.slot), cell.offset);
    }

    AllocaInst* allocate(unsigned slot) {
        IRBuilder<> builder(&kernel_.body->getEntryBlock().front());
        Value* size = builder.getInt64(kernel_.sizes[slot]);
        for (CallInst* holder : findMarkers(*kernel_.body, Marker::Size))
            if (markerNumber(holder, Marker::Size) == static_cast<int>(slot)) {
                size = holder->getArgOperand(0);
                builder.SetInsertPoint(holder);
            }
        AllocaInst* storage = isa<Constant>(size)
                                  ? builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), kernel_.sizes[slot]))
                                  : builder.CreateAlloca(builder.getInt8Ty(), size);
        storage->setAlignment(Align(16));
        return storage_[slot] = storage;
    }

    /// A flag that is true once the iteration has written the cell.
    Value* writtenFlag(const CellUse& use) {
        Value* flag = IRBuilder<>(&kernel_.body->getEntryBlock().front()).CreateAlloca(entry_.getInt1Ty());
        entry_.CreateStore(entry_.getFalse(), flag);
        for (Instruction* write : use.writes)
            IRBuilder<>(write->getNextNode()).CreateStore(entry_.getTrue(), flag);
        return flag;
    }

    Verdict declareReduction(const VariableUse& variable) {
        Carrier carrier;
        carrier.kind = Carrier::Kind::Declared;
        carrier.slot = variable.slot;
        carrier.size = kernel_.sizes[variable.slot];
        carrier.offset = kernel_.reserveState(carrier.size);
        if (!extractReduction(kernel_, carrier))
            return kernel_.obstacle(Cause::Clause,
                                    "reduction(" + captureOf(variable.slot).reduction + ") on '" +
                                        captureOf(variable.slot).name + "'",
                                    nullptr);
        for (const CellUse& use : variable.cells)
            carrier.cells.emplace_back(use.cell).stateOffset = carrier.offset + use.cell.offset;
        requireUniform(variable.slot, carrier.size);
        kernel_.carriers.push_back(std::move(carrier));
        return std::nullopt;
    }

    Verdict placeInRegisters(const VariableUse& variable) {
        const Capture& capture = captureOf(variable.slot);
        variable.address->replaceAllUsesWith(allocate(variable.slot));
        if (capture.sharing == Sharing::Reduction && !capture.elementwise) {
            if (!variable.written)
                return blame(Cause::ReductionMisuse, variable.cells.front());
            return scratchReductions_.contains(variable.slot) ? Verdict() : declareReduction(variable);
        }
        for (const CellUse& use : variable.cells) {
            if (capture.passing != Passing::Nothing)
                entry_.CreateStore(initialValue(entry_, use.cell), addressOf(use.cell));
            if (use.writes.empty() || roles_.at(keyOf(use.cell)) == Role::Carried)
                continue;
            Value* flag = flags_[keyOf(use.cell)] = writtenFlag(use);
            if (roles_.at(keyOf(use.cell)) == Role::Checked)
                for (Instruction* read : use.reads)
                    checks_.emplace_back(read, flag);
        }
        const bool readsOriginal = any_of(variable.cells, [](const CellUse& use) { return use.writes.empty(); });
        const bool overwritesOriginal = capture.sharing == Sharing::Shared && capture.afterwards != Afterwards::Dead &&
                                        any_of(variable.cells, [](const CellUse& use) {
                                            return use.reads.empty() || use.exposure != Exposure::Never;
                                        });
        if (capture.sharing == Sharing::Private || (!readsOriginal && !overwritesOriginal))
            return std::nullopt;
        return requireSameInAllThreads(variable, nullptr);
    }

    Verdict placeWhole(const VariableUse& variable) {
        const Capture& capture = captureOf(variable.slot);
        const auto* use = variable.address->use_empty() ? nullptr : cast<Instruction>(variable.address->user_back());
        if (capture.sharing == Sharing::Reduction && !capture.elementwise) {
            Verdict verdict = declareReduction(variable);
            if (!verdict)
                variable.address->replaceAllUsesWith(
                    createMarker(entry_, Marker::State, entry_.getPtrTy(), kernel_.carriers.back().offset));
            return verdict;
        }
        if (use == nullptr)
            return std::nullopt;
        const bool own = capture.sharing == Sharing::Private || capture.sharing == Sharing::FirstPrivate;
        if (own && capture.afterwards != Afterwards::Dead)
            return kernel_.obstacle(Cause::Clause, "lastprivate on the array '" + capture.name + "'", use);
        if (capture.sharing == Sharing::Private) {
            variable.address->replaceAllUsesWith(allocate(variable.slot));
            if (capture.checked)
                kernel_.checkedArrays.emplace_back(storage_.at(variable.slot));
            return std::nullopt;
        }
        if (variable.written && capture.sharing != Sharing::Shared)
            kernel_.owned.insert(variable.slot);
        else if (Verdict verdict = requireSameInAllThreads(variable, use))
            return verdict;
        variable.address->replaceAllUsesWith(
            Kernel::valueOf(entry_, kernel_.expressions.leaf(AIRA_OP_SLOT_ADDRESS, variable.slot), entry_.getPtrTy()));
        return std::nullopt;
    }

    /// Connects each carrier's cells to the state.
    void finishCarriers() {
        for (Carrier& carrier : kernel_.carriers) {
            const bool ordered = carrier.kind == Carrier::Kind::Latest || carrier.kind == Carrier::Kind::Best;
            Value* written = exit_.getFalse();
            for (Cell& cell : carrier.cells) {
                if (carrier.kind != Carrier::Kind::Declared)
                    cell.stateOffset = kernel_.reserveState(8);
                if (!ordered)
                    entry_.CreateStore(createMarker(entry_, Marker::In, cell.type, cell.stateOffset), addressOf(cell));
                Value* value = exit_.CreateLoad(cell.type, addressOf(cell));
                createMarker(exit_, Marker::Out, exit_.getVoidTy(), cell.stateOffset, value);
                if (carrier.kind == Carrier::Kind::Best) {
                    Type* bits = exit_.getIntNTy(kernel_.layout().getTypeSizeInBits(cell.type));
                    written = exit_.CreateOr(
                        written, exit_.CreateICmpNE(exit_.CreateBitOrPointerCast(value, bits),
                                                    exit_.CreateBitOrPointerCast(initialValue(exit_, cell), bits)));
                } else if (ordered) {
                    written = exit_.CreateLoad(exit_.getInt1Ty(), flags_.at(keyOf(cell)));
                }
            }
            if (!ordered)
                continue;
            carrier.offset = kernel_.reserveState(8);
            Value* rank = exit_.CreateAdd(kernel_.order(exit_), exit_.getInt64(1));
            createMarker(exit_, Marker::Out, exit_.getVoidTy(), carrier.offset,
                         exit_.CreateSelect(written, rank, exit_.getInt64(0)));
        }
    }

    Kernel& kernel_;
    IRBuilder<> entry_;
    IRBuilder<> exit_;
    std::map<CellKey, Role> roles_;
    std::map<CellKey, Value*> flags_;
    std::map<unsigned, AllocaInst*> storage_;
    std::vector<std::pair<Instruction*, Value*>> checks_;
    std::set<unsigned> synchronised_;
    std::set<unsigned> scratchReductions_;
    std::set<unsigned> uniform_;
    SmallPtrSet<const Instruction*, 32> inCritical_;
};

} // namespace

Verdict placeVariables(Kernel& kernel) {
    return Placer(kernel).run();
}

} // namespace aira
