#include "device/device_memory.hpp"

#include "device/origins.hpp"
#include "device/ranges.hpp"
#include "device/stages.hpp"
#include "device/support.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace aira {

using namespace llvm;

namespace {

/// A GPU reserves stack for every thread that it could run, a quarter of a million of them.
constexpr std::int64_t kMaxStackBytes = 4096;

class Translator {
public:
    Translator(Kernel& kernel, Function& body, Value* header, Value* scratch)
        : origins_(kernel, body), body_(body), header_(header), scratch_(scratch) {}

    void run() {
        for (const MemoryAccess& access : memoryAccesses(body_))
            access.instruction->setOperand(access.operand, twinOf(access.pointer()));
        for (Instruction& instruction : instructions(body_))
            if (Use* pointer = stagedPointer(instruction))
                pointer->set(twinOf(*pointer));
    }

private:
    Value* twinOf(Value* pointer) {
        if (const auto found = twins_.find(pointer); found != twins_.end())
            return found->second;
        if (!origins_.mayBeOnHost(pointer) && !origins_.mayBe(pointer, Origins::Kind::Unknown))
            return pointer;
        auto* instruction = dyn_cast<Instruction>(pointer);
        if (!isa_and_nonnull<GetElementPtrInst, PHINode, SelectInst, FreezeInst>(instruction))
            return twins_[pointer] = translate(pointer);
        Instruction* twin = instruction->clone();
        twin->insertAfter(instruction);
        twins_[pointer] = twin;
        for (Use& operand : twin->operands())
            if (operand->getType()->isPointerTy())
                operand.set(twinOf(operand));
        return twin;
    }

    Value* translate(Value* pointer) {
        auto* instruction = dyn_cast<Instruction>(pointer);
        IRBuilder<> builder(instruction != nullptr ? instruction->getNextNode() : &body_.getEntryBlock().front());
        Value* twin = callLibrary(builder, "aira_mirrored", builder.getPtrTy(), {header_, pointer});
        if (!origins_.mayBe(pointer, Origins::Kind::Private))
            return twin;
        Type* word = builder.getInt64Ty();
        Value* size = loadParameter(builder, header_, offsetof(aira_launch_header, scratch_stride), word);
        return builder.CreateSelect(
            builder.CreateICmpULE(builder.CreatePtrDiff(builder.getInt8Ty(), pointer, scratch_), size), pointer, twin);
    }

    Origins origins_;
    Function& body_;
    Value* header_;
    Value* scratch_;
    DenseMap<Value*, Value*> twins_;
};

} // namespace

Value* loadParameter(IRBuilderBase& builder, Value* block, std::uint64_t offset, Type* type) {
    LoadInst* load =
        builder.CreateAlignedLoad(type, builder.CreateConstGEP1_64(builder.getInt8Ty(), block, offset), Align(8));
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
    return load;
}

Verdict placePrivateArrays(Kernel& kernel, Variant& variant) {
    Expressions& e = kernel.expressions;
    Function& body = *variant.body;
    kernel.pipeline.forget();
    std::vector<std::pair<AllocaInst*, Expression>> moves;
    std::vector<Instruction*> hints;
    {
        Origins origins(kernel, body);
        Ranges ranges(kernel, body, variant.counts);
        const std::set<int> stored = origins.storedPrivates();
        std::int64_t stack = 0;
        for (Instruction& instruction : instructions(body)) {
            if (const auto* call = dyn_cast<IntrinsicInst>(&instruction))
                if (is_contained({Intrinsic::stacksave, Intrinsic::stackrestore, Intrinsic::prefetch,
                                  Intrinsic::invariant_start, Intrinsic::invariant_end},
                                 call->getIntrinsicID()))
                    hints.push_back(&instruction);
            auto* array = dyn_cast<AllocaInst>(&instruction);
            if (array == nullptr)
                continue;
            const auto element = static_cast<std::int64_t>(kernel.layout().getTypeAllocSize(array->getAllocatedType()));
            const Expression size =
                e.times(e.max(ranges.upper(ranges.valueOf(array->getArraySize(), {})), e.constant(1)), element);
            if (size == kUnknown)
                return kernel.obstacle(Cause::PrivateSize, "", array);
            if (array->isStaticAlloca() && !is_contained(variant.commonArrays, array) &&
                !stored.contains(origins.of(array).begin()->first) &&
                stack + e.constantValue(size).value_or(0) <= kMaxStackBytes)
                stack += e.constantValue(size).value_or(0);
            else
                moves.emplace_back(array, size);
        }
    }
    for (Instruction* hint : hints) {
        if (!hint->use_empty())
            hint->replaceAllUsesWith(PoisonValue::get(hint->getType()));
        hint->eraseFromParent();
    }
    Expression used = e.constant(0);
    for (const auto& [array, size] : moves) {
        for (User* user : make_early_inc_range(array->users()))
            if (cast<Instruction>(user)->isLifetimeStartOrEnd())
                cast<Instruction>(user)->eraseFromParent();
        IRBuilder<> builder(array);
        Value* place = createMarker(builder, Marker::Scratch, builder.getPtrTy(), used);
        Expression room = e.times(e.divide(e.plus(size, 15), e.constant(16)), 16);
        if (!variant.commonArrays.empty() && !is_contained(variant.commonArrays, array)) {
            Type* word = builder.getInt64Ty();
            place = builder.CreatePtrAdd(place, builder.CreateMul(createMarker(builder, Marker::Lane, word),
                                                                  Kernel::valueOf(builder, room, word)));
            room = e.multiply(room, variant.lanes);
        }
        replaceAndErase(array, place);
        used = e.add(used, room);
    }
    if (!moves.empty()) {
        variant.scratchBytes = used;
        variant.condition = e.both(variant.condition, used);
    }
    return std::nullopt;
}

void translateAddresses(Kernel& kernel, Function& body, Value* header, Value* scratch) {
    Translator(kernel, body, header, scratch).run();
}

} // namespace aira
