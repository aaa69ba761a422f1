#include "device/allocations.hpp"

#include "device/control_flow.hpp"
#include "device/ranges.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

namespace aira {

using namespace llvm;

namespace {

/// A GPU sets this aside for each of a quarter of a million threads.
constexpr std::uint64_t kUnknownBytes = 16384;
constexpr std::uint64_t kAlignment = 16;

bool calls(const Value* value, bool (*isOfKind)(StringRef)) {
    const auto* call = dyn_cast<CallInst>(value);
    return call != nullptr && isOfKind(call->getCalledOperand()->stripPointerCasts()->getName());
}

AllocaInst* createArray(IRBuilderBase& builder, Value* bytes) {
    AllocaInst* array = builder.CreateAlloca(builder.getInt8Ty(), bytes);
    array->setAlignment(Align(kAlignment));
    return array;
}

/// Serves the allocations inside loops one after another, and starts again whenever all have been freed.
class Arena {
public:
    explicit Arena(Function& body) : builder_(&body.getEntryBlock().front()) {
        bytes_ = createArray(builder_, builder_.getInt64(kUnknownBytes));
        for (Value** counter : {&used_, &live_}) {
            *counter = builder_.CreateAlloca(builder_.getInt64Ty());
            builder_.CreateStore(builder_.getInt64(0), *counter);
        }
    }

    Value* allocate(Instruction* before, Value* size) {
        builder_.SetInsertPoint(before);
        Value* start = load(used_);
        giveUpBefore(before, builder_.CreateICmpUGE(size, builder_.CreateSub(builder_.getInt64(kUnknownBytes), start)));
        builder_.SetInsertPoint(before);
        Value* room = builder_.CreateAnd(builder_.CreateAdd(size, builder_.getInt64(kAlignment)), -kAlignment);
        builder_.CreateStore(builder_.CreateAdd(start, room), used_);
        builder_.CreateStore(builder_.CreateAdd(load(live_), builder_.getInt64(1)), live_);
        return builder_.CreateInBoundsPtrAdd(bytes_, start);
    }

    void release(Instruction* before, Value* pointer) {
        builder_.SetInsertPoint(before);
        Value* live = builder_.CreateSub(load(live_),
                                         builder_.CreateZExt(builder_.CreateIsNotNull(pointer), builder_.getInt64Ty()));
        builder_.CreateStore(live, live_);
        builder_.CreateStore(builder_.CreateSelect(builder_.CreateIsNull(live), live, load(used_)), used_);
    }

private:
    Value* load(Value* counter) { return builder_.CreateLoad(builder_.getInt64Ty(), counter); }

    IRBuilder<> builder_;
    Value* bytes_ = nullptr;
    Value* used_ = nullptr;
    Value* live_ = nullptr;
};

/// A call that frees only what the iteration has allocated.
struct Release {
    CallInst* call = nullptr;
    SmallVector<const Value*> sources;
};

std::vector<Release> findReleases(Function& body) {
    std::vector<Release> found;
    for (Instruction& instruction : instructions(body)) {
        if (!calls(&instruction, releases))
            continue;
        Release release{cast<CallInst>(&instruction), {}};
        getUnderlyingObjects(instruction.getOperand(0), release.sources);
        llvm::erase_if(release.sources, IsaPred<ConstantPointerNull>);
        if (all_of(release.sources, [](const Value* source) { return calls(source, allocates); }))
            found.push_back(std::move(release));
    }
    return found;
}

/// Those inside loops, and any that one call frees together with them, so that the arena's count stays right.
SmallPtrSet<const Value*, 8> findPooled(ArrayRef<Release> all, const LoopInfo& loops) {
    SmallPtrSet<const Value*, 8> pooled;
    const auto belongs = [&](const Value* source) {
        return pooled.contains(source) || loops.getLoopFor(cast<CallInst>(source)->getParent()) != nullptr;
    };
    for (size_t before = SIZE_MAX; std::exchange(before, pooled.size()) != pooled.size();)
        for (const Release& release : all)
            if (any_of(release.sources, belongs))
                pooled.insert(release.sources.begin(), release.sources.end());
    return pooled;
}

} // namespace

bool allocates(StringRef function) {
    return is_contained({"malloc", "calloc", "_Znwm", "_Znam"}, function);
}

bool releases(StringRef function) {
    return is_contained({"free", "_ZdlPv", "_ZdlPvm", "_ZdaPv", "_ZdaPvm"}, function);
}

void privatiseAllocations(Kernel& kernel) {
    kernel.pipeline.forget();
    const std::vector<Release> all = findReleases(*kernel.body);
    const auto pooled = findPooled(all, kernel.pipeline.get<LoopAnalysis>(*kernel.body));
    const auto arena = pooled.empty() ? nullptr : std::make_unique<Arena>(*kernel.body);
    SetVector<const Value*> freed;
    for (const auto& [call, sources] : all) {
        if (!sources.empty() && pooled.contains(sources.front()))
            arena->release(call, call->getArgOperand(0));
        freed.insert(sources.begin(), sources.end());
        call->eraseFromParent();
    }
    for (const Value* source : freed) {
        auto* call = const_cast<CallInst*>(cast<CallInst>(source));
        IRBuilder<> builder(call);
        const bool zeroed = call->arg_size() == 2;
        Value* size =
            zeroed ? builder.CreateMul(call->getArgOperand(0), call->getArgOperand(1)) : call->getArgOperand(0);
        Value* memory = pooled.contains(call) ? arena->allocate(call, size) : createArray(builder, size);
        if (zeroed)
            IRBuilder<>(call).CreateMemSet(memory, builder.getInt8(0), size, Align(kAlignment));
        replaceAndErase(call, memory);
    }
    if (arena)
        kernel.pipeline.run(*kernel.body, "sroa");
}

void boundPrivateArrays(Kernel& kernel) {
    kernel.pipeline.forget();
    std::vector<AllocaInst*> unknown;
    {
        Ranges ranges(kernel, *kernel.body, kernel.counts);
        for (Instruction& instruction : instructions(*kernel.body))
            if (auto* array = dyn_cast<AllocaInst>(&instruction);
                array != nullptr && ranges.upper(ranges.valueOf(array->getArraySize(), {})) == kUnknown)
                unknown.push_back(array);
    }
    for (AllocaInst* array : unknown) {
        const std::uint64_t element = kernel.layout().getTypeAllocSize(array->getAllocatedType());
        Value* most =
            ConstantInt::get(array->getArraySize()->getType(), kUnknownBytes / std::max<std::uint64_t>(element, 1));
        giveUpBefore(array, IRBuilder<>(array).CreateICmpUGT(array->getArraySize(), most));
        array->setOperand(0, most);
    }
    if (!unknown.empty())
        kernel.pipeline.run(*kernel.body, "loop-simplify");
}

} // namespace aira
