#include "device/variables.hpp"

#include "device/bind.hpp"
#include "device/criticals.hpp"
#include "device/folds.hpp"
#include "device/roles.hpp"
#include "device/shares.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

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
        for (const auto& [slot, capture] : enumerate(kernel_.plan.captures))
            if (capture.sharing == Sharing::Extent || is_contained(kernel_.plan.countSlots, slot))
                requireUniform(slot, 8);
        std::vector<VariableUse> variables;
        for (CallInst* address : markersOfVariables())
            variables.push_back(analyse(address));
        Verdict unclassified = classify(variables);
        if (unclassified && unclassified->cause == Cause::Critical) {
            leaveGuardedInMemory(variables);
            unclassified = classify(variables);
        }
        if (unclassified)
            return unclassified;
        for (VariableUse& variable : variables)
            if (Verdict verdict =
                    livesInRegisters(kernel_.plan, variable) ? placeInRegisters(variable) : placeWhole(variable))
                return verdict;
        if (Verdict verdict = launchByShares(kernel_))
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
    [[nodiscard]] const Capture& captureOf(unsigned slot) const { return kernel_.plan.captures[slot]; }

    Verdict classify(std::vector<VariableUse>& variables) {
        kernel_.carriers.clear();
        kernel_.shareObstacle.reset();
        roles_.cells.clear();
        std::vector<VariableUse*> scalars;
        for (VariableUse& variable : variables)
            if (variable.written && livesInRegisters(kernel_.plan, variable))
                scalars.push_back(&variable);
        return assignRoles(kernel_, scalars, roles_);
    }

    /// What a critical section does to shared variables is no reduction, so it must really run, on their memory.
    void leaveGuardedInMemory(std::vector<VariableUse>& variables) const {
        const auto inside = instructionsInCriticals(*kernel_.body);
        for (VariableUse& variable : variables)
            if (captureOf(variable.slot).sharing == Sharing::Shared &&
                any_of(variable.touches,
                       [&](const Touch& touch) { return touch.writes && inside.contains(touch.instruction); }))
                variable.split = false;
    }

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
        roles_.atomic.insert(variable.slot);
        return analyseVariable(address, kernel_.pipeline);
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
        storage->setName(captureOf(slot).name);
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

    /// Turns the writes into steps of a fold, which inner loops can share. LLVM is not told `bits`, or it would undo
    /// that.
    void foldFlag(const CellUse& use, Fold fold, std::int64_t bits) {
        for (Instruction* write : use.writes) {
            IRBuilder<> builder(write);
            Value* old = builder.CreateLoad(use.cell.type, write->getOperand(1));
            Value* step = Kernel::valueOf(builder, kernel_.expressions.constant(bits), use.cell.type);
            write->setOperand(0, createFold(builder, fold, old, step));
        }
    }

    void foldReducedFlag(const CellUse& use, StringRef reduction) {
        const ConstantInt* value = flagValue(use);
        if (value == nullptr || value->getBitWidth() > 64)
            return;
        if (reduction == "||" || reduction == "|")
            foldFlag(use, Fold::Or, value->getSExtValue());
        else if (reduction == "&" || (reduction == "&&" && value->isZero()))
            foldFlag(use, Fold::And, value->getSExtValue());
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
        for (const CellUse& use : variable.cells) {
            if (carrier.byUser && !use.writes.empty() && !agreesWithCombiner(carrier, use.cell, roles_))
                return kernel_.obstacle(Cause::ReductionMisuse, captureOf(variable.slot).name, use.writes.front());
            if (!carrier.byUser)
                foldReducedFlag(use, captureOf(variable.slot).reduction);
            carrier.cells.emplace_back(use.cell).stateOffset = carrier.offset + use.cell.offset;
        }
        requireUniform(variable.slot, carrier.size);
        kernel_.carriers.push_back(std::move(carrier));
        return std::nullopt;
    }

    Verdict placeInRegisters(const VariableUse& variable) {
        const Capture& capture = captureOf(variable.slot);
        variable.address->replaceAllUsesWith(allocate(variable.slot));
        if (capture.sharing == Sharing::Reduction && !capture.elementwise) {
            if (!variable.written)
                return kernel_.obstacle(Cause::ReductionMisuse, capture.name, variable.touches.front().instruction);
            return roles_.scratchReductions.contains(variable.slot) ? Verdict() : declareReduction(variable);
        }
        for (const CellUse& use : variable.cells) {
            const bool unset = capture.passing == Passing::Nothing;
            entry_.CreateStore(unset ? Constant::getNullValue(use.cell.type) : initialValue(entry_, use.cell),
                               addressOf(use.cell));
            if (any_of(kernel_.carriers,
                       [&](const Carrier& c) { return c.sets && keyOf(c.cells.front()) == keyOf(use.cell); }))
                foldFlag(use, Fold::Or, 1);
            if (use.writes.empty() || roles_.cells.at(keyOf(use.cell)) == Role::Carried)
                continue;
            Value* flag = flags_[keyOf(use.cell)] = writtenFlag(use);
            if (roles_.cells.at(keyOf(use.cell)) == Role::Checked)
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

    void copyOutOfLastIteration(unsigned slot) {
        Expressions& e = kernel_.expressions;
        Instruction* end = &*exit_.GetInsertPoint();
        Value* last = Kernel::valueOf(exit_, e.plus(e.leaf(AIRA_OP_ITERATIONS), -1), exit_.getInt64Ty());
        IRBuilder<> builder(SplitBlockAndInsertIfThen(exit_.CreateICmpEQ(kernel_.order(exit_), last), end, false));
        builder.CreateMemCpy(Kernel::valueOf(builder, e.leaf(AIRA_OP_SLOT_ADDRESS, slot), builder.getPtrTy()), Align(1),
                             storage_.at(slot), Align(1), kernel_.sizes[slot]);
        exit_.SetInsertPoint(end);
    }

    Verdict placeWhole(const VariableUse& variable) {
        const Capture& capture = captureOf(variable.slot);
        const auto* use = variable.address->use_empty() ? nullptr : cast<Instruction>(variable.address->user_back());
        if (capture.sharing == Sharing::Reduction && !capture.elementwise)
            return use == nullptr ? declareReduction(variable)
                                  : kernel_.obstacle(Cause::ReductionAddress, capture.name, use);
        if (use == nullptr)
            return std::nullopt;
        const bool own = capture.sharing == Sharing::Private || capture.sharing == Sharing::FirstPrivate;
        const bool last = own && capture.afterwards != Afterwards::Dead;
        if (last && (capture.sharing == Sharing::FirstPrivate || kernel_.sizes[variable.slot] == 0))
            return kernel_.obstacle(Cause::Clause, "lastprivate on the array '" + capture.name + "'", use);
        if (capture.sharing == Sharing::Private) {
            variable.address->replaceAllUsesWith(allocate(variable.slot));
            if (capture.checked)
                kernel_.checkedArrays.emplace_back(storage_.at(variable.slot));
            if (last)
                copyOutOfLastIteration(variable.slot);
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
    Roles roles_;
    std::map<CellKey, Value*> flags_;
    std::map<unsigned, AllocaInst*> storage_;
    std::vector<std::pair<Instruction*, Value*>> checks_;
    std::set<unsigned> uniform_;
};

} // namespace

Verdict placeVariables(Kernel& kernel) {
    // A short loop over the fields of a reduction's variable must be unrolled for them to become cells.
    if (any_of(findMarkers(*kernel.body, Marker::Variable), [&](CallInst* address) {
            const Capture& capture = kernel.plan.captures[markerNumber(address, Marker::Variable).value_or(0)];
            return capture.sharing == Sharing::Reduction && !capture.elementwise &&
                   analyseVariable(address, kernel.pipeline).cells.size() != 1;
        }))
        kernel.pipeline.run(*kernel.body, "loop(loop-rotate,indvars,loop-unroll-full),sroa,instsimplify,simplifycfg");
    return Placer(kernel).run();
}

} // namespace aira
