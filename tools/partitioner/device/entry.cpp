#include "device/entry.hpp"

#include "device/arithmetic.hpp"
#include "device/byte_sums.hpp"
#include "device/device_memory.hpp"
#include "device/library/lane_ways.h"
#include "device/state.hpp"
#include "device/support.hpp"
#include "device/tallies.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace aira {

using namespace llvm;

namespace {

constexpr std::uint32_t kMaxParameterBytes = 4096; // CUDA's limit

class EntryBuilder {
public:
    explicit EntryBuilder(Kernel& kernel) : kernel_(kernel), image_(kernel.image), state_(buildStateFunctions(kernel)) {
        image_.parameterBytes = sizeof(aira_launch_header);
        image_.partialBytes = kernel.stateBytes;
        for (Function* function : {state_.reset, state_.combine, state_.commit})
            loadValues(*function);
    }

    void add(Variant& variant, const std::string& name) {
        Expressions& e = kernel_.expressions;
        Function* item = buildItem(variant);
        IRBuilder<> builder(item->getContext());
        auto* type = FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(), builder.getInt64Ty()}, false);
        Function* entry = Function::Create(type, GlobalValue::ExternalLinkage, name, kernel_.module());
        entry->addFnAttr(kEntryAttribute, std::to_string(static_cast<int>(variant.fallback)));
        if (variant.longLoops)
            entry->addFnAttr(kRoomyAttribute);
        entries_.push_back(entry);
        builder.SetInsertPoint(BasicBlock::Create(builder.getContext(), "", entry));
        const auto tallies = lowerTallies(*item);
        if (variant.cellBytes > 0)
            callSweep(builder, *item, variant);
        else
            callRun(builder, variant.lanes != kUnknown ? *wrapForLanes(*item, variant) : *item, tallies);
        builder.CreateRetVoid();

        const Expression condition = e.constantValue(variant.condition) ? kUnknown : variant.condition;
        image_.variants.push_back(
            {{nullptr, static_cast<int>(variant.fallback),
              (variant.disjoint ? AIRA_VARIANT_DISJOINT : 0) | (tallies ? AIRA_VARIANT_ONE_WAVE : 0) |
                  (variant.rowsApart ? AIRA_VARIANT_ROWS_APART : 0) | (variant.forFew ? AIRA_VARIANT_FOR_FEW : 0) |
                  (variant.commonArrays.empty() ? 0 : AIRA_VARIANT_LANES_SHARE_SCRATCH) |
                  (variant.cellBytes > 0 ? AIRA_VARIANT_FUSES : 0) |
                  (variant.guessesLanes ? AIRA_VARIANT_ANY_LANES : 0),
              condition, itemsOf(variant, e), variant.scratchBytes, kBlockThreads, variant.scattered,
              variant.enoughItems, variant.staged ? e.constant(kBlockThreads) : variant.lanes},
             name});
    }

    Verdict finish() {
        if (image_.parameterBytes > kMaxParameterBytes)
            return kernel_.obstacle(Cause::TooLarge, "it takes more than 500 values from the code round it", nullptr);
        for (Function* entry : entries_)
            entry->addDereferenceableParamAttr(0, image_.parameterBytes);
        std::vector<Expression*> roots{&image_.instructions, &image_.floatOperations, &image_.memoryBytes,
                                       &image_.cpuCycles,    &image_.cpuScattered,    &image_.atomics,
                                       &image_.apart};
        if (aira_sweep& sweep = image_.sweep; sweep.most_steps > 0) {
            const auto room = static_cast<int>((kMaxParameterBytes - sizeof(aira_grids)) / image_.parameterBytes);
            sweep.most_steps = std::max(std::min(sweep.most_steps, room) - 1, 0) | 1;
            entries_.back()->addDereferenceableParamAttr(0, sizeof(aira_grids) +
                                                                size_t{image_.parameterBytes} * sweep.most_steps);
            roots.insert(roots.end(), {&sweep.from, &sweep.to, &sweep.pitch, &sweep.lowest, &sweep.highest, &sweep.rows,
                                       &sweep.columns});
        }
        for (auto& [record, name] : image_.variants)
            roots.insert(roots.end(),
                         {&record.items, &record.scattered, &record.condition, &record.scratch_bytes, &record.lanes});
        for (aira_parameter& parameter : image_.parameters)
            roots.push_back(&parameter.index);
        for (auto& [record, name] : image_.accesses)
            roots.insert(roots.end(), {&record.pointer, &record.begin, &record.end, &record.fills});
        image_.expressions = kernel_.expressions.compact(roots);
        return std::nullopt;
    }

private:
    void callRun(IRBuilderBase& builder, Function& item, std::optional<int> tallies) {
        Function* entry = builder.GetInsertBlock()->getParent();
        const auto buffer = [&] {
            AllocaInst* state = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), kernel_.stateBytes));
            state->setAlignment(Align(16));
            return state;
        };
        if (tallies)
            callLibrary(builder, "aira_tallies_begin", builder.getVoidTy(), {})->setConvergent();
        callLibrary(builder, "aira_run", builder.getVoidTy(),
                    {entry->getArg(0), entry->getArg(1), &item, state_.reset, state_.combine, state_.commit, buffer(),
                     buffer(), builder.getInt32(kernel_.stateBytes / 4)});
        if (tallies)
            callLibrary(builder, "aira_tallies_end", builder.getVoidTy(), {builder.getInt32(*tallies)})
                ->setConvergent();
    }

    void callSweep(IRBuilderBase& builder, Function& item, const Variant& variant) const {
        Function* entry = builder.GetInsertBlock()->getParent();
        const aira_sweep& sweep = image_.sweep;
        SmallVector<Value*> arguments{entry->getArg(0), entry->getArg(1), &item};
        for (const int number : {variant.cellBytes, sweep.tile_rows, sweep.tile_columns, sweep.reach_rows,
                                 sweep.reach_columns, static_cast<int>(variant.clamps)})
            arguments.push_back(builder.getInt32(number));
        callLibrary(builder, "aira_sweep", builder.getVoidTy(), arguments)->setConvergent();
    }

    Value* parameter(IRBuilderBase& builder, Expression expression, Type* type) {
        if (const auto constant = kernel_.expressions.constantValue(expression); constant && type->isIntegerTy())
            return ConstantInt::getSigned(type, *constant);
        const auto [known, added] = offsets_.try_emplace(expression, image_.parameterBytes);
        if (added) {
            image_.parameters.push_back({expression, image_.parameterBytes});
            image_.parameterBytes += 8;
        }
        return loadParameter(builder, builder.GetInsertBlock()->getParent()->getArg(0), known->second, type);
    }

    Value* lanesOf(IRBuilderBase& builder, const Variant& variant) {
        return variant.guessesLanes ? loadParameter(builder, builder.GetInsertBlock()->getParent()->getArg(0),
                                                    offsetof(aira_launch_header, lanes), builder.getInt64Ty())
                                    : parameter(builder, variant.lanes, builder.getInt64Ty());
    }

    void replaceMarkers(Function& function, Marker marker, function_ref<Value*(IRBuilderBase&, CallInst*, int)> make) {
        for (CallInst* call : findMarkers(function, marker)) {
            IRBuilder<> builder(call);
            Value* replacement = make(builder, call, markerNumber(call, marker).value_or(0));
            if (!call->use_empty())
                call->replaceAllUsesWith(replacement);
            call->eraseFromParent();
        }
    }

    void loadValues(Function& function) {
        replaceMarkers(function, Marker::Value, [&](IRBuilderBase& builder, CallInst* call, int expression) {
            return parameter(builder, expression, call->getType());
        });
    }

    /// The host's variables are reached like any other host memory.
    void passGlobals(Function& function) {
        SetVector<Constant*> globals;
        for (GlobalVariable& global : kernel_.module().globals())
            if (global.isDeclarationForLinker())
                globals.insert(&global);
        convertUsersOfConstantsToInstructions(globals.getArrayRef(), &function);
        IRBuilder<> entry(&function.getEntryBlock().front());
        DenseMap<Value*, Value*> addresses;
        for (Instruction& instruction : instructions(function))
            for (Use& operand : instruction.operands())
                if (auto* global = dyn_cast<GlobalVariable>(operand); global && globals.contains(global)) {
                    Value*& address = addresses[global];
                    operand.set(address = address != nullptr
                                              ? address
                                              : Kernel::valueOf(entry, kernel_.addressOf(*global), entry.getPtrTy()));
                }
    }

    /// The quotient and remainder of a tile's number, by way of a reciprocal that may fall short by one.
    std::pair<Value*, Value*> divideNarrow(IRBuilderBase& builder, Value* number, Expression count) {
        Expressions& e = kernel_.expressions;
        Type* word = builder.getInt64Ty();
        Type* half = builder.getInt32Ty();
        Value* divisor = parameter(builder, count, half);
        Value* dividend = builder.CreateTrunc(number, half);
        Value* quotient = nullptr;
        if (isa<Constant>(divisor)) {
            quotient = builder.CreateUDiv(dividend, divisor);
        } else {
            Value* reciprocal = parameter(builder, e.divide(e.constant(UINT32_MAX), count), half);
            Value* product =
                builder.CreateMul(builder.CreateZExt(dividend, word), builder.CreateZExt(reciprocal, word));
            quotient = builder.CreateTrunc(builder.CreateLShr(product, 32), half);
            Value* fallsShort =
                builder.CreateICmpUGE(builder.CreateSub(dividend, builder.CreateMul(quotient, divisor)), divisor);
            quotient = builder.CreateAdd(quotient, builder.CreateZExt(fallsShort, half));
        }
        Value* remainder = builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
        return {builder.CreateZExt(quotient, word), builder.CreateZExt(remainder, word)};
    }

    std::pair<Value*, Value*> divide(IRBuilderBase& builder, Value* number, Expression count) {
        Value* divisor = parameter(builder, count, number->getType());
        Value* quotient = builder.CreateUDiv(number, divisor);
        return {quotient, builder.CreateSub(number, builder.CreateMul(quotient, divisor))};
    }

    /// Takes the item's number apart, in a new first block, and returns for the lanes that a device does not have.
    std::vector<Value*> computeIndices(Function& function, const Variant& variant, Value*& lane) {
        BasicBlock* rest = SplitBlock(&function.getEntryBlock(), function.getEntryBlock().begin());
        IRBuilder<> builder(function.getEntryBlock().getTerminator());
        for (Instruction& instruction : make_early_inc_range(*rest))
            if (isa<AllocaInst>(instruction))
                instruction.moveBefore(function.getEntryBlock().getTerminator());
        Type* word = builder.getInt64Ty();
        Value* number = function.getArg(1);
        if (variant.lanes != kUnknown) {
            Value* lanes = lanesOf(builder, variant);
            lane = builder.CreateAnd(number, builder.CreateSub(lanes, builder.getInt64(1)));
            number =
                builder.CreateLShr(number, builder.CreateBinaryIntrinsic(Intrinsic::cttz, lanes, builder.getTrue()));
            Value* absent = builder.CreateICmpUGE(lane, callLibrary(builder, "aira_lanes_count", word, {lanes}));
            Instruction* next = &*builder.GetInsertPoint();
            ReplaceInstWithInst(SplitBlockAndInsertIfThen(absent, next, true),
                                ReturnInst::Create(builder.getContext()));
            builder.SetInsertPoint(next);
        }
        std::vector<unsigned> order{variant.fastest};
        for (unsigned dimension = variant.counts.size(); dimension-- > 0;)
            if (dimension != variant.fastest)
                order.push_back(dimension);
        std::vector<Value*> indices(order.size());
        for (const unsigned dimension : drop_end(order))
            std::tie(number, indices[dimension]) = variant.tile > 1
                                                       ? divideNarrow(builder, number, variant.counts[dimension])
                                                       : divide(builder, number, variant.counts[dimension]);
        indices[order.back()] = number;
        return indices;
    }

    /// void(ptr parameters, i64 item, ptr contribution, ptr scratch)
    Function* buildItem(const Variant& variant) {
        LLVMContext& context = variant.body->getContext();
        Type* pointer = PointerType::get(context, 0);
        Type* word = Type::getInt64Ty(context);
        Function* item =
            Function::Create(FunctionType::get(Type::getVoidTy(context), {pointer, word, pointer, pointer}, false),
                             GlobalValue::InternalLinkage, "aira.item", kernel_.module());
        item->splice(item->begin(), variant.body);
        variant.body->eraseFromParent();
        passGlobals(*item);
        translateAddresses(kernel_, *item, item->getArg(0), item->getArg(3));
        relaxAtomics(*item);
        packByteSums(*item, kernel_.pipeline);

        Value* lane = nullptr;
        const std::vector<Value*> indices = computeIndices(*item, variant, lane);
        const auto field = [&](IRBuilderBase& builder, int offset) {
            return builder.CreateConstGEP1_64(builder.getInt8Ty(), item->getArg(2), offset);
        };
        replaceMarkers(*item, Marker::Index,
                       [&](IRBuilderBase&, CallInst*, int dimension) { return indices[dimension]; });
        replaceMarkers(*item, Marker::Lane, [&](IRBuilderBase&, CallInst*, int) { return lane; });
        replaceMarkers(*item, Marker::Lanes,
                       [&](IRBuilderBase& builder, CallInst*, int) { return lanesOf(builder, variant); });
        replaceMarkers(*item, Marker::End, [](IRBuilderBase&, CallInst*, int) { return nullptr; });
        replaceMarkers(*item, Marker::In, [&](IRBuilderBase& builder, CallInst* call, int offset) {
            return builder.CreateAlignedLoad(call->getType(), field(builder, offset), Align(1));
        });
        replaceMarkers(*item, Marker::Out, [&](IRBuilderBase& builder, CallInst* call, int offset) {
            return builder.CreateAlignedStore(call->getArgOperand(0), field(builder, offset), Align(1));
        });
        replaceMarkers(*item, Marker::Scratch, [&](IRBuilderBase& builder, CallInst*, int offset) {
            return builder.CreatePtrAdd(item->getArg(3), parameter(builder, offset, word));
        });
        replaceMarkers(*item, Marker::GiveUp, [&](IRBuilderBase& builder, CallInst*, int) {
            image_.flags |= AIRA_KERNEL_MAY_GIVE_UP;
            image_.resultBytes = std::max<std::uint32_t>(image_.resultBytes, sizeof(std::uint64_t));
            return builder.CreateStore(
                builder.getInt64(1),
                loadParameter(builder, item->getArg(0), offsetof(aira_launch_header, results), pointer));
        });
        loadValues(*item);
        return item;
    }

    Function* wrapForLanes(Function& item, const Variant& variant) {
        Function* wrapper =
            Function::Create(item.getFunctionType(), GlobalValue::InternalLinkage, "aira.lanes", kernel_.module());
        IRBuilder<> builder(BasicBlock::Create(item.getContext(), "", wrapper));
        SmallVector<Value*> arguments(make_pointer_range(wrapper->args()));
        arguments.append({&item, lanesOf(builder, variant), builder.getInt32(kernel_.stateBytes / 4),
                          builder.getInt32((variant.commonArrays.empty() ? 0 : AIRA_LANES_SHARE_SCRATCH) |
                                           (variant.lanesSumReals ? AIRA_LANES_REORDER : 0))});
        callLibrary(builder, "aira_lanes_item", builder.getVoidTy(), arguments)->setConvergent();
        builder.CreateRetVoid();
        return wrapper;
    }

    Kernel& kernel_;
    KernelImage& image_;
    StateFunctions state_;
    std::map<Expression, std::uint32_t> offsets_;
    std::vector<Function*> entries_;
};

} // namespace

Verdict buildEntries(Kernel& kernel, std::vector<Variant>& variants, const std::string& name) {
    for (Variant& variant : variants)
        if (Verdict verdict = placePrivateArrays(kernel, variant))
            return verdict;
    kernel.pipeline.forget();
    EntryBuilder builder(kernel);
    for (Variant& variant : variants)
        builder.add(variant, name + (variant.tile > 1 ? "_tiled" : "") + (variant.tallies ? "_tallied" : "") +
                                 (variant.unrolled ? "_unrolled" : "") + (variant.forFew ? "_wide" : "") +
                                 (variant.fallback ? "_plain" : "") + (variant.cellBytes > 0 ? "_fused" : ""));
    return builder.finish();
}

} // namespace aira
