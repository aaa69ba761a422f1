#include "device/block_copies.hpp"

#include "device/origins.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace aira {

using namespace llvm;

namespace {

constexpr std::uint64_t kLongBytes = 256;

/// Later passes must still see where pointers may be copied: to private memory, or to a table that the kernel follows.
bool copiesPlainData(MemIntrinsic& call, Origins& origins, const std::set<int>& tables) {
    const auto isPlain = [&](Value* pointer) {
        return !origins.of(pointer).empty() && all_of(origins.of(pointer), [&](const auto& entry) {
            return origins[entry.first].onHost() && !origins[entry.first].deep && !tables.contains(entry.first);
        });
    };
    return isPlain(call.getRawDest()) && (isa<MemSetInst>(call) || isPlain(cast<MemTransferInst>(call).getRawSource()));
}

/// The widest that the alignments and the length allow.
Align elementOf(const MemIntrinsic& call) {
    const unsigned zeros = computeKnownBits(call.getLength(), call.getDataLayout()).countMinTrailingZeros();
    const Align both = std::min(Align(1U << std::min(zeros, 3U)), call.getDestAlign().valueOrOne());
    return isa<MemSetInst>(call) ? both : std::min(both, cast<MemTransferInst>(call).getSourceAlign().valueOrOne());
}

void writeLoop(const MemIntrinsic& call, Instruction* before) {
    IRBuilder<> builder(before);
    const Align size = elementOf(call);
    IntegerType* element = builder.getIntNTy(8 * size.value());
    Value* count = builder.CreateLShr(call.getLength(), Log2(size), "", true);
    const auto [inside, index] = SplitBlockAndInsertSimpleForLoop(
        count, SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), before, false));
    builder.SetInsertPoint(inside);
    Value* value = nullptr;
    if (const auto* fill = dyn_cast<MemSetInst>(&call))
        value = builder.CreateMul(builder.CreateZExt(fill->getValue(), element),
                                  builder.getInt(APInt::getSplat(element->getBitWidth(), APInt(8, 1))));
    else
        value = builder.CreateAlignedLoad(
            element, builder.CreateInBoundsGEP(element, cast<MemTransferInst>(call).getRawSource(), index), size);
    builder.CreateAlignedStore(value, builder.CreateInBoundsGEP(element, call.getRawDest(), index), size);
}

void expand(MemIntrinsic& call) {
    const auto* move = dyn_cast<MemMoveInst>(&call);
    if (move == nullptr) {
        writeLoop(call, &call);
        call.eraseFromParent();
        return;
    }
    // A loop that goes up would overwrite what it has yet to read, so such a move stays a call.
    IRBuilder<> builder(&call);
    Value* lead = builder.CreatePtrDiff(builder.getInt8Ty(), move->getRawDest(), move->getRawSource());
    Instruction* forwards = nullptr;
    Instruction* otherwise = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateICmpUGE(lead, call.getLength()), &call, &forwards, &otherwise);
    call.moveBefore(otherwise);
    writeLoop(call, forwards);
}

} // namespace

void expandBlockCopies(Kernel& kernel) {
    Origins origins(kernel, *kernel.body);
    std::set<int> tables;
    for (const MemoryAccess& access : memoryAccesses(*kernel.body))
        for (const auto& [source, place] : origins.of(access.pointer()))
            for (int table = origins[source].parent; table >= 0; table = origins[table].parent)
                tables.insert(table);
    std::vector<MemIntrinsic*> calls;
    for (Instruction& instruction : instructions(*kernel.body)) {
        auto* call = dyn_cast<MemIntrinsic>(&instruction);
        const auto* length = call != nullptr ? dyn_cast<ConstantInt>(call->getLength()) : nullptr;
        if (call != nullptr && (length == nullptr || length->uge(kLongBytes)) &&
            copiesPlainData(*call, origins, tables))
            calls.push_back(call);
    }
    for (MemIntrinsic* call : calls)
        expand(*call);
}

} // namespace aira
