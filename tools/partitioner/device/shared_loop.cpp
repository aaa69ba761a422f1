#include "device/shared_loop.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace aira {

using namespace llvm;

namespace {

const SCEV* stepOf(PHINode& phi, const Loop* loop, ScalarEvolution& evolution) {
    const auto* recurrence =
        evolution.isSCEVable(phi.getType()) ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi)) : nullptr;
    return recurrence != nullptr && recurrence->getLoop() == loop && recurrence->isAffine() ? recurrence->getOperand(1)
                                                                                            : nullptr;
}

/// The count of a loop with a variable step is a quotient by that step. A loop that ends has no step of 0.
struct SafeDivisors : SCEVRewriteVisitor<SafeDivisors> {
    using SCEVRewriteVisitor::SCEVRewriteVisitor;

    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the visitor overrides by hiding.
    const SCEV* visitUDivExpr(const SCEVUDivExpr* quotient) {
        const SCEV* divisor = visit(quotient->getRHS());
        return SE.getUDivExpr(visit(quotient->getLHS()), SE.getUMaxExpr(divisor, SE.getOne(divisor->getType())));
    }
};

const SCEV* lastTripOf(const Loop* loop, ScalarEvolution& evolution) {
    return SafeDivisors(evolution).visit(evolution.getExitCount(loop, loop->getLoopLatch()));
}

bool onlyGivesUp(const BasicBlock& block) {
    const BasicBlock* at = &block;
    for (int hops = 0; hops < 8 && at != nullptr && at->size() == 1; ++hops)
        at = at->getSingleSuccessor();
    return at != nullptr && markerNumber(&at->front(), Marker::GiveUp);
}

Value* advance(IRBuilderBase& builder, Value* counter, Value* step, Value* trips) {
    Value* distance = builder.CreateMul(builder.CreateTrunc(trips, step->getType()), step);
    return counter->getType()->isPointerTy() ? builder.CreatePtrAdd(counter, distance)
                                             : builder.CreateAdd(counter, distance);
}

} // namespace

std::optional<SharedLoop> SharedLoop::recognise(Loop* loop, ScalarEvolution& evolution, bool mayGiveUp) {
    BasicBlock* latch = loop->getLoopLatch();
    if (!loop->isLoopSimplifyForm() || !loop->isLoopExiting(latch) || !isa<BranchInst>(latch->getTerminator()))
        return std::nullopt;
    SmallVector<Loop::Edge> exits;
    loop->getExitEdges(exits);
    BasicBlock* exit = find_if(exits, [&](const Loop::Edge& edge) { return edge.first == latch; })->second;
    if (exit->getSinglePredecessor() != latch || any_of(exits, [&](const Loop::Edge& edge) {
            return edge.first != latch && (!mayGiveUp || !onlyGivesUp(*edge.second));
        }))
        return std::nullopt;
    const SCEVExpander expander(evolution, latch->getModule()->getDataLayout(), "");
    const auto isComputable = [&](const SCEV* value) {
        return !isa<SCEVCouldNotCompute>(value) && evolution.getTypeSizeInBits(value->getType()) <= 64 &&
               expander.isSafeToExpandAt(value, loop->getLoopPreheader()->getTerminator());
    };
    if (!isComputable(lastTripOf(loop, evolution)))
        return std::nullopt;

    SharedLoop shared;
    shared.loop_ = loop;
    shared.exit_ = exit;
    SmallPtrSet<const Value*, 4> results;
    for (PHINode& phi : loop->getHeader()->phis()) {
        Value* next = phi.getIncomingValueForBlock(latch);
        const bool escapes =
            any_of(next->users(), [&](const User* user) { return !loop->contains(cast<Instruction>(user)); });
        if (const SCEV* step = stepOf(phi, loop, evolution); step != nullptr && isComputable(step) && !escapes) {
            shared.counters_.emplace_back(&phi, nullptr);
            continue;
        }
        const auto found = matchAccumulation(&phi, [&](const Use& use) {
            return use.get() == next && (use.getUser() == &phi || !loop->contains(cast<Instruction>(use.getUser())));
        });
        if (!found || !found->fold || !found->chain.contains(next) || phi.getType()->getScalarSizeInBits() > 64 ||
            any_of(found->chain, [&](const Value* member) { return !loop->contains(cast<Instruction>(member)); }))
            return std::nullopt;
        shared.totals_.push_back({&phi, *found->fold});
        results.insert(next);
    }
    for (const PHINode& phi : exit->phis())
        if (const Value* value = phi.getIncomingValue(0); !results.contains(value) && !loop->isLoopInvariant(value))
            return std::nullopt;
    return shared;
}

void SharedLoop::prepare(ScalarEvolution& evolution) {
    Instruction* before = loop_->getLoopPreheader()->getTerminator();
    SCEVExpander expander(evolution, before->getModule()->getDataLayout(), "");
    Type* word = Type::getInt64Ty(before->getContext());
    const SCEV* last = evolution.getNoopOrZeroExtend(lastTripOf(loop_, evolution), word);
    trips_ = expander.expandCodeFor(evolution.getAddExpr(last, evolution.getOne(word)), word, before);
    for (auto& [phi, step] : counters_)
        step = expander.expandCodeFor(stepOf(*phi, loop_, evolution), nullptr, before);
}

std::vector<PHINode*> SharedLoop::restrict(Value* first, Value* stride, Renumber renumber) {
    BasicBlock* before = loop_->getLoopPreheader();
    BasicBlock* header = loop_->getHeader();
    BasicBlock* latch = loop_->getLoopLatch();

    std::vector<PHINode*> results;
    for (PHINode& phi : exit_->phis())
        if (loop_->isLoopInvariant(phi.getIncomingValue(0)))
            phi.addIncoming(phi.getIncomingValue(0), before);
    for (const Total& total : totals_) {
        Value* next = total.running->getIncomingValueForBlock(latch);
        PHINode* result = PHINode::Create(next->getType(), 2, "", exit_->begin());
        result->addIncoming(next, latch);
        result->addIncoming(total.running->getIncomingValueForBlock(before), before);
        for (PHINode& phi : make_early_inc_range(exit_->phis()))
            if (&phi != result && phi.getIncomingValue(0) == next)
                replaceAndErase(&phi, result);
        results.push_back(result);
    }

    IRBuilder<> builder(before->getTerminator());
    Value* lastRound =
        stride == nullptr
            ? nullptr
            : builder.CreateLShr(builder.CreateAdd(trips_, builder.CreateNot(first)),
                                 builder.CreateBinaryIntrinsic(Intrinsic::cttz, stride, builder.getTrue()));
    builder.CreateCondBr(inRange_ ? builder.getTrue() : builder.CreateICmpULT(first, trips_), header, exit_);
    before->back().eraseFromParent();

    PHINode* trip = PHINode::Create(first->getType(), 2, "trip", header->begin());
    builder.SetInsertPoint(latch->getTerminator());
    Value* next = trip;
    Value* again = builder.getFalse();
    if (stride != nullptr) {
        // Counting its rounds lets the loop be unrolled, so that several trips' loads are in flight.
        PHINode* round = PHINode::Create(first->getType(), 2, "round", header->begin());
        Value* done = builder.CreateNUWAdd(round, builder.getInt64(1));
        round->addIncoming(builder.getInt64(0), before);
        round->addIncoming(done, latch);
        next = builder.CreateAdd(trip, stride, "", true, true);
        again = builder.CreateICmpNE(round, lastRound);
    }
    builder.CreateCondBr(again, header, exit_)->copyMetadata(latch->back(), LLVMContext::MD_loop);
    latch->back().eraseFromParent();
    trip->addIncoming(first, before);
    trip->addIncoming(next, latch);

    builder.SetInsertPoint(header->getFirstInsertionPt());
    Value* number = renumber ? renumber(builder, trip, trips_) : trip;
    for (const auto& [phi, step] : counters_)
        replaceAndErase(phi, advance(builder, phi->getIncomingValueForBlock(before), step, number));
    return results;
}

std::vector<PHINode*> SharedLoop::restrictAround(Stretch serial, Value* first, Value* stride, Renumber renumber,
                                                 function_ref<void(Instruction*)> wait) {
    BasicBlock* before = loop_->getLoopPreheader();
    BasicBlock* again = before->splitBasicBlock(before->getTerminator(), "stretch");
    BasicBlock* after = exit_->splitBasicBlock(exit_->getFirstInsertionPt());

    IRBuilder<> builder(again->getTerminator());
    const auto carry = [&](Value* initial) {
        PHINode* phi = builder.CreatePHI(initial->getType(), 2);
        phi->addIncoming(initial, before);
        return phi;
    };
    PHINode* begin = carry(builder.getInt64(0));
    PHINode* end = carry(serial.begin);
    PHINode* isSerial = carry(builder.getFalse());
    std::vector<PHINode*> carried;
    for (const Total& total : totals_) {
        carried.push_back(carry(total.running->getIncomingValueForBlock(again)));
        total.running->setIncomingValueForBlock(again, carried.back());
    }
    for (const auto& [phi, step] : counters_)
        phi->setIncomingValueForBlock(again, advance(builder, phi->getIncomingValueForBlock(again), step, begin));
    Value* all = std::exchange(trips_, builder.CreateSub(end, begin));
    Value* ownFirst = builder.CreateSelect(builder.CreateAnd(isSerial, builder.CreateIsNotNull(first)), trips_, first);
    std::vector<PHINode*> results = restrict(ownFirst, builder.CreateSelect(isSerial, builder.getInt64(1), stride),
                                             [&](IRBuilderBase& at, Value* trip, Value* trips) {
                                                 return at.CreateSelect(isSerial, trip, renumber(at, trip, trips));
                                             });

    wait(exit_->getTerminator());
    builder.SetInsertPoint(exit_->getTerminator());
    begin->addIncoming(end, exit_);
    end->addIncoming(builder.CreateSelect(isSerial, all, serial.end), exit_);
    isSerial->addIncoming(builder.CreateNot(isSerial), exit_);
    builder.CreateCondBr(builder.CreateICmpEQ(end, all), after, again);
    exit_->back().eraseFromParent();
    for (auto&& [phi, result] : zip(carried, results)) {
        PHINode* last = PHINode::Create(result->getType(), 1, "", after->begin());
        result->replaceAllUsesWith(last);
        last->addIncoming(result, exit_);
        phi->addIncoming(std::exchange(result, last), exit_);
    }
    return results;
}

} // namespace aira
