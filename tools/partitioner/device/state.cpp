#include "device/state.hpp"

#include "device/device_memory.hpp"
#include "device/folds.hpp"
#include "device/footprint.hpp"
#include "device/inline.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace aira {

using namespace llvm;

namespace {

using Kind = Carrier::Kind;

class StateBuilder {
public:
    explicit StateBuilder(Kernel& kernel) : kernel_(kernel), builder_(kernel.module().getContext()) {}

    Function* buildReset() {
        Function* function = begin(2);
        Value* state = function->getArg(1);
        builder_.CreateMemSet(state, builder_.getInt8(0), kernel_.stateBytes, Align(8));
        for (const Carrier& carrier : kernel_.carriers) {
            // Clang starts a maximum at the least finite number, which would hide a result of minus infinity.
            if (carrier.kind == Kind::Declared && !carrier.byUser &&
                is_contained({"min", "max"}, kernel_.plan.captures[carrier.slot].reduction))
                builder_.CreateMemCpy(at(state, carrier.offset), Align(8), copyOfOriginal(carrier), Align(8),
                                      carrier.size);
            else if (carrier.kind == Kind::Declared)
                builder_.CreateCall(carrier.initialiser, {at(state, carrier.offset), copyOfOriginal(carrier)});
            else
                for (const Cell& cell : carrier.cells)
                    builder_.CreateStore(carrier.kind == Kind::Folded ? identityOf(carrier.fold, cell.type)
                                                                      : original(cell),
                                         at(state, cell.stateOffset));
        }
        builder_.CreateRetVoid();
        return function;
    }

    Function* buildCombine() {
        Function* function = begin(3);
        Value* into = function->getArg(1);
        Value* from = function->getArg(2);
        for (const Carrier& carrier : kernel_.carriers) {
            if (carrier.kind == Kind::Declared) {
                callCombiner(carrier, at(into, carrier.offset), at(from, carrier.offset));
            } else if (carrier.kind == Kind::Folded) {
                const Cell& cell = carrier.cells.front();
                builder_.CreateStore(createFold(builder_, carrier.fold, load(into, cell), load(from, cell)),
                                     at(into, cell.stateOffset));
            } else {
                Value* wins = replaces(carrier, into, from);
                std::vector<Cell> fields = carrier.cells;
                fields.push_back(rankOf(carrier));
                for (const Cell& field : fields)
                    builder_.CreateStore(builder_.CreateSelect(wins, load(from, field), load(into, field)),
                                         at(into, field.stateOffset));
            }
        }
        builder_.CreateRetVoid();
        return function;
    }

    Function* buildCommit() {
        Function* function = begin(2);
        Value* state = function->getArg(1);
        Value* results =
            loadParameter(builder_, function->getArg(0), offsetof(aira_launch_header, results), builder_.getPtrTy());
        for (const Carrier& carrier : kernel_.carriers) {
            if (carrier.kind == Kind::Declared) {
                Value* total = copyOfOriginal(carrier);
                callCombiner(carrier, total, at(state, carrier.offset));
                const std::int32_t element =
                    carrier.cells.empty() ? 0 : elementCode(carrier.cells.front().type, kernel_.layout());
                builder_.CreateMemCpy(at(results, addResult(carrier.slot, carrier.size, element)), Align(8), total,
                                      Align(8), carrier.size);
                continue;
            }
            for (const Cell& cell : carrier.cells) {
                Value* value = load(state, cell);
                if (carrier.sets != nullptr)
                    value = builder_.CreateSelect(builder_.CreateIsNotNull(value), carrier.sets, original(cell));
                else if (carrier.kind == Kind::Folded)
                    value = createFold(builder_, carrier.fold, original(cell), value);
                cells_[cell.slot].emplace_back(cell, value);
            }
        }
        // A result is a variable from its start, so the bytes between its cells come back as they were.
        for (const auto& [slot, cells] : cells_) {
            if (kernel_.plan.captures[slot].afterwards == Afterwards::Dead)
                continue;
            Value* variable = copyOfOriginal(slot, kernel_.sizes[slot]);
            for (const auto& [cell, value] : cells)
                builder_.CreateAlignedStore(value, at(variable, cell.offset), Align(1));
            const unsigned offset =
                addResult(slot, kernel_.sizes[slot], elementCode(cells.front().first.type, kernel_.layout()));
            builder_.CreateMemCpy(at(results, offset), Align(8), variable, Align(8), kernel_.sizes[slot]);
        }
        builder_.CreateRetVoid();
        return function;
    }

    /// bool(): whether two fresh copies combine to a fresh copy.
    Function* buildNeutralityTest(const Carrier& carrier) {
        Function* function = begin(0, builder_.getInt1Ty());
        Value* fresh = allocate(carrier.size);
        Value* both = allocate(carrier.size);
        builder_.CreateCall(carrier.initialiser, {fresh, copyOfOriginal(carrier)});
        builder_.CreateMemCpy(both, Align(8), fresh, Align(8), carrier.size);
        callCombiner(carrier, both, fresh);
        Value* same = builder_.getTrue();
        for (const Cell& word : wordsOf(carrier.slot, carrier.size))
            same = builder_.CreateAnd(same, builder_.CreateICmpEQ(builder_.CreateFreeze(load(fresh, word)),
                                                                  builder_.CreateFreeze(load(both, word))));
        builder_.CreateRet(same);
        return function;
    }

private:
    Function* begin(unsigned pointers, Type* result = nullptr) {
        auto* type = FunctionType::get(result != nullptr ? result : builder_.getVoidTy(),
                                       SmallVector<Type*>(pointers, builder_.getPtrTy()), false);
        Function* function = Function::Create(type, GlobalValue::InternalLinkage, "aira.state", kernel_.module());
        builder_.SetInsertPoint(BasicBlock::Create(builder_.getContext(), "", function));
        return function;
    }

    /// Ahead of every call, where inlining leaves it a plain part of the frame.
    Value* allocate(std::uint64_t size) {
        BasicBlock* block = builder_.GetInsertBlock();
        AllocaInst* bytes = IRBuilder<>(block, block->begin()).CreateAlloca(ArrayType::get(builder_.getInt8Ty(), size));
        bytes->setAlignment(Align(16));
        return bytes;
    }

    Value* at(Value* block, std::uint64_t offset) {
        return builder_.CreateConstGEP1_64(builder_.getInt8Ty(), block, offset);
    }
    Value* load(Value* state, const Cell& cell) {
        return builder_.CreateAlignedLoad(cell.type, at(state, cell.stateOffset), Align(1));
    }
    Cell rankOf(const Carrier& carrier) { return {0, 0, builder_.getInt64Ty(), carrier.offset}; }

    Value* original(const Cell& cell) {
        return Kernel::valueOf(
            builder_,
            kernel_.expressions.slotValue(cell.slot, cell.offset, kernel_.layout().getTypeStoreSize(cell.type)),
            cell.type);
    }

    Value* copyOfOriginal(const Carrier& carrier) { return copyOfOriginal(carrier.slot, carrier.size); }

    Value* copyOfOriginal(unsigned slot, std::uint64_t size) {
        Value* copy = allocate(size);
        for (const Cell& word : wordsOf(slot, size))
            builder_.CreateStore(original(word), at(copy, word.offset));
        return copy;
    }

    /// A variable cut into integers, for a block that holds it alone.
    std::vector<Cell> wordsOf(unsigned slot, std::uint64_t size) {
        std::vector<Cell> words;
        for (std::uint64_t offset = 0, piece = 0; offset < size; offset += piece) {
            piece = std::min<std::uint64_t>(bit_floor(size - offset), 8);
            words.push_back({slot, offset, builder_.getIntNTy(piece * 8), static_cast<unsigned>(offset)});
        }
        return words;
    }

    /// Clang's combiner takes two lists of pointers.
    void callCombiner(const Carrier& carrier, Value* into, Value* from) {
        SmallVector<Value*> lists;
        for (Value* operand : {into, from})
            builder_.CreateStore(operand, lists.emplace_back(allocate(sizeof(void*))));
        builder_.CreateCall(carrier.combiner, lists);
    }

    /// Whether the serial loop would have ended with the values in `from` rather than those in `into`.
    Value* replaces(const Carrier& carrier, Value* into, Value* from) {
        Value* ours = load(into, rankOf(carrier));
        Value* theirs = load(from, rankOf(carrier));
        Value* later = builder_.CreateICmpUGT(theirs, ours);
        if (carrier.kind == Kind::Latest)
            return later;
        Value* kept = load(into, carrier.cells.front());
        Value* offered = load(from, carrier.cells.front());
        Value* better = builder_.CreateSelect(later, builder_.CreateCmp(carrier.better, offered, kept),
                                              builder_.CreateNot(builder_.CreateCmp(carrier.better, kept, offered)));
        return builder_.CreateAnd(builder_.CreateIsNotNull(theirs),
                                  builder_.CreateOr(builder_.CreateIsNull(ours), better));
    }

    unsigned addResult(unsigned slot, std::uint64_t size, std::int32_t element) {
        KernelImage& image = kernel_.image;
        const unsigned offset = std::max<unsigned>(image.resultBytes, sizeof(std::uint64_t));
        image.results.push_back(
            {{static_cast<std::int32_t>(slot), offset, static_cast<std::uint32_t>(size), nullptr, element},
             kernel_.plan.captures[slot].name});
        image.resultBytes = offset + alignTo(size, 8);
        return offset;
    }

    Kernel& kernel_;
    IRBuilder<> builder_;
    std::map<unsigned, std::vector<std::pair<Cell, Value*>>> cells_;
};

} // namespace

Verdict checkNeutralStarts(Kernel& kernel) {
    for (const Carrier& carrier : kernel.carriers) {
        if (!carrier.byUser)
            continue;
        Function* test = StateBuilder(kernel).buildNeutralityTest(carrier);
        inlineCallees(*test, kernel.pipeline);
        kernel.pipeline.run(*test, "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,sroa,instsimplify");
        const auto* exit = dyn_cast<ReturnInst>(test->getEntryBlock().getTerminator());
        if (const auto* known = exit != nullptr ? dyn_cast<ConstantInt>(exit->getReturnValue()) : nullptr) {
            if (known->isZero())
                return kernel.obstacle(Cause::ReductionStart, kernel.plan.captures[carrier.slot].name, nullptr);
            continue;
        }
        Instruction* start = &*kernel.body->getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
        IRBuilder<> builder(start);
        CallInst* neutral = builder.CreateCall(test);
        giveUpBefore(start, builder.CreateNot(neutral));
        InlineFunctionInfo unused;
        InlineFunction(*neutral, unused);
    }
    kernel.pipeline.forget();
    return std::nullopt;
}

StateFunctions buildStateFunctions(Kernel& kernel) {
    StateBuilder builder(kernel);
    return {builder.buildReset(), builder.buildCombine(), builder.buildCommit()};
}

} // namespace aira
