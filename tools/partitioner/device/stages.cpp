#include "device/stages.hpp"

#include "device/library/stage_layout.h"
#include "device/support.hpp"

#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace aira {

using namespace llvm;

namespace {

constexpr StringLiteral kFetch = "aira_stage";
constexpr unsigned kLeastDepth = 8;
constexpr unsigned kMostDepth = 32;

/// What `value` is on the first trip of the loop that `block` is, computed before that loop.
Value* onFirstTrip(Value* value, BasicBlock* block, IRBuilderBase& before, DenseMap<Value*, Value*>& known) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || instruction->getParent() != block)
        return value;
    if (auto* phi = dyn_cast<PHINode>(instruction))
        return phi->getIncomingValueForBlock(before.GetInsertBlock());
    if (Value* found = known.lookup(value))
        return found;
    Instruction* copy = instruction->clone();
    for (Use& operand : copy->operands())
        operand.set(onFirstTrip(operand, block, before, known));
    return known[value] = before.Insert(copy);
}

/// A loop of one block, cut into rounds of a few trips.
struct Rounds {
    BasicBlock* start = nullptr; ///< Runs before each.
    Value* done = nullptr;       ///< The trips before this round.
    Value* length = nullptr;
    Value* trip = nullptr; ///< Within the round.
};

Rounds cutIntoRounds(BasicBlock* block, BasicBlock* before, Value* trips, unsigned depth) {
    LLVMContext& context = block->getContext();
    auto* again = cast<BranchInst>(block->getTerminator());
    BasicBlock* exit = again->getSuccessor(again->getSuccessor(0) == block ? 1 : 0);
    BasicBlock* start = BasicBlock::Create(context, "round", block->getParent(), block);
    BasicBlock* end = BasicBlock::Create(context, "round.end", block->getParent(), exit);
    before->getTerminator()->replaceSuccessorWith(block, start);
    exit->replacePhiUsesWith(block, end);

    IRBuilder<> builder(start);
    for (PHINode& phi : block->phis()) {
        PHINode* outer = builder.CreatePHI(phi.getType(), 2);
        outer->addIncoming(phi.getIncomingValueForBlock(before), before);
        outer->addIncoming(phi.getIncomingValueForBlock(block), end);
        phi.setIncomingValueForBlock(before, outer);
        phi.replaceIncomingBlockWith(before, start);
    }
    PHINode* done = builder.CreatePHI(builder.getInt64Ty(), 2);
    Value* left = builder.CreateNUWSub(trips, done);
    Value* length = builder.CreateTrunc(builder.CreateBinaryIntrinsic(Intrinsic::umin, left, builder.getInt64(depth)),
                                        builder.getInt32Ty());
    builder.CreateBr(block);

    PHINode* trip = PHINode::Create(builder.getInt32Ty(), 2, "trip", block->begin());
    again->eraseFromParent();
    builder.SetInsertPoint(block);
    trip->addIncoming(builder.getInt32(0), start);
    trip->addIncoming(builder.CreateAdd(trip, builder.getInt32(1), "", true, true), block);
    builder.CreateCondBr(builder.CreateICmpNE(trip->getIncomingValue(1), length), block, end);

    builder.SetInsertPoint(end);
    done->addIncoming(builder.getInt64(0), before);
    done->addIncoming(builder.CreateNUWAdd(done, builder.getInt64(depth)), end);
    builder.CreateCondBr(builder.CreateICmpUGT(left, builder.getInt64(depth)), start, exit);
    return {start, done, length, trip};
}

} // namespace

Stages::Stages(Kernel& kernel, Function& body, const Jam& jam, TileAddresses& addresses, Jam::Lengths lengths)
    : kernel_(kernel), lengths_(lengths) {
    for (Loop* loop : kernel.pipeline.get<LoopAnalysis>(body).getLoopsInPreorder())
        if (loop->getNumBlocks() == 1 && loop->isLoopSimplifyForm() && loop->getExitBlock() != nullptr)
            consider(*loop, jam, addresses);
}

void Stages::consider(Loop& loop, const Jam& jam, TileAddresses& addresses) {
    StagedLoop staged{loop.getHeader()};
    const DataLayout& layout = staged.block->getModule()->getDataLayout();
    unsigned bytes = 0;
    for (Instruction& instruction : *staged.block) {
        if (isa<StoreInst>(instruction))
            return;
        const auto* load = dyn_cast<LoadInst>(&instruction);
        if (load == nullptr || !load->hasMetadata(LLVMContext::MD_invariant_load) ||
            jam.varies(load, 0) == jam.varies(load, 1))
            continue;
        const unsigned size = load->getType()->getScalarSizeInBits() / 8;
        const size_t side = jam.varies(load, 0) ? 0 : 1;
        const auto walk = addresses.walkOf(*load, loop, side);
        if (!walk || load->getType()->isVectorTy() || (size != 4 && size != 8) || load->getAlign() < size)
            continue;
        const Load candidate{load, side, size, *walk};
        if ((bytes + bytesOfTrip(candidate)) * kLeastDepth <= AIRA_STAGE_BYTES) {
            bytes += bytesOfTrip(candidate);
            staged.loads.push_back(candidate);
        }
    }

    ScalarEvolution& evolution = kernel_.pipeline.get<ScalarEvolutionAnalysis>(*staged.block->getParent());
    SCEVExpander expander(evolution, layout, "");
    Instruction* before = loop.getLoopPreheader()->getTerminator();
    const SCEV* last = evolution.getBackedgeTakenCount(&loop);
    // Only what lies along is wanted by several warps.
    if (none_of(staged.loads, [](const Load& load) { return load.side == 1; }) || isa<SCEVCouldNotCompute>(last) ||
        evolution.getTypeSizeInBits(last->getType()) > 64 || !expander.isSafeToExpandAt(last, before) ||
        !isa<BranchInst>(staged.block->getTerminator()) || evolution.getUnsignedRangeMax(last).ult(kLeastDepth - 1))
        return;
    Type* word = Type::getInt64Ty(before->getContext());
    const SCEV* trips = evolution.getAddExpr(evolution.getNoopOrZeroExtend(last, word), evolution.getOne(word));
    staged.trips = expander.expandCodeFor(trips, word, before);
    staged.depth = std::min(llvm::bit_floor(AIRA_STAGE_BYTES / bytes), kMostDepth);
    loops_.push_back(std::move(staged));
}

unsigned Stages::bytesOfTrip(const Load& load) const {
    return AIRA_STAGE_PITCH(load.side, lengths_.at(load.side), load.bytes);
}

bool Stages::take(const Jam::Access& access) {
    for (StagedLoop& loop : loops_)
        for (Load& load : loop.loads)
            if (load.original == access.original) {
                load.copies.resize(lengths_.at(load.side));
                load.copies[access.place.at(load.side)] = cast<LoadInst>(access.copy);
                return true;
            }
    return false;
}

void Stages::apply(Value* warp, Value* lane) {
    for (const StagedLoop& loop : loops_)
        apply(loop, warp, lane);
}

void Stages::apply(const StagedLoop& loop, Value* warp, Value* lane) const {
    BasicBlock* before = *find_if(predecessors(loop.block), [&](BasicBlock* from) { return from != loop.block; });
    IRBuilder<> early(before->getTerminator());
    Type* word = early.getInt64Ty();
    Value* thread = early.CreateTrunc(early.CreateOr(early.CreateShl(warp, 5), lane), early.getInt32Ty());
    std::vector<Value*> corners; // of the block's tiles, on the first trip
    DenseMap<Value*, Value*> known;
    for (const Load& load : loop.loads) {
        Value* own = onFirstTrip(load.copies.front()->getPointerOperand(), loop.block, early, known);
        Value* position = load.side == 0 ? early.CreateMul(warp, early.getInt64(lengths_[0])) : lane;
        Value* distance = early.CreateMul(position, Kernel::valueOf(early, load.walk.positionBytes, word));
        corners.push_back(early.CreatePtrAdd(own, early.CreateNeg(distance)));
    }

    const Rounds rounds = cutIntoRounds(loop.block, before, loop.trips, loop.depth);
    IRBuilder<> builder(rounds.start->getTerminator());
    const auto wait = [&] { callLibrary(builder, "aira_stage_wait", builder.getVoidTy(), {})->setConvergent(); };
    wait();
    unsigned room = 0;
    for (const auto& [load, corner] : zip(loop.loads, corners)) {
        const std::array<Value*, 5> layout{builder.getInt32(room), builder.getInt32(load.side),
                                           builder.getInt32(lengths_.at(load.side)), builder.getInt32(load.bytes),
                                           thread};
        room += loop.depth * bytesOfTrip(load);
        Value* tripBytes = Kernel::valueOf(builder, load.walk.tripBytes, word);
        SmallVector<Value*> arguments{builder.CreatePtrAdd(corner, builder.CreateMul(rounds.done, tripBytes)),
                                      Kernel::valueOf(builder, load.walk.positionBytes, word),
                                      tripBytes,
                                      builder.getInt32(static_cast<unsigned>(load.walk.tripsAreCloser)),
                                      builder.getInt32(loop.depth),
                                      rounds.length};
        append_range(arguments, layout);
        callLibrary(builder, kFetch, builder.getVoidTy(), arguments);
        for (const auto& [place, copy] : enumerate(load.copies)) {
            IRBuilder<> inside(copy);
            arguments = {rounds.trip, inside.getInt32(place)};
            append_range(arguments, layout);
            Value* bits = callLibrary(inside, "aira_staged", word, arguments);
            replaceAndErase(copy, fromWord(inside, bits, copy->getType()));
        }
    }
    wait();
}

Use* stagedPointer(Instruction& instruction) {
    auto* call = dyn_cast<CallInst>(&instruction);
    const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    return callee != nullptr && callee->getName() == kFetch ? &call->getArgOperandUse(0) : nullptr;
}

} // namespace aira
