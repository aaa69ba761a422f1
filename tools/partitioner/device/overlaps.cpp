#include "device/overlaps.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace aira {

using namespace llvm;

namespace {

constexpr size_t kMaxCompared = 32;

/// An access over all trips, in bytes from where the write begins.
struct Trail {
    Value* start;
    Value* step;
    Value* bytes;
};

Value* reachEachOther(IRBuilderBase& builder, const Trail& a, const Trail& b, Value* trips) {
    const auto endOf = [&](const Trail& trail, Intrinsic::ID side) {
        Value* travel = builder.CreateMul(trail.step, builder.CreateSub(trips, builder.getInt64(1)));
        return builder.CreateAdd(trail.start, builder.CreateBinaryIntrinsic(side, travel, builder.getInt64(0)));
    };
    const auto beginsBeforeEnd = [&](const Trail& one, const Trail& another) {
        return builder.CreateICmpSLT(endOf(one, Intrinsic::smin),
                                     builder.CreateAdd(endOf(another, Intrinsic::smax), another.bytes));
    };
    Value* first = beginsBeforeEnd(a, b);
    return builder.CreateAnd(first, beginsBeforeEnd(b, a));
}

/// Whether they go in step, and so close together that each can meet the other only in the same trip.
Value* keepTogether(IRBuilderBase& builder, const Trail& write, const Trail& other) {
    Value* room = builder.CreateBinaryIntrinsic(Intrinsic::abs, write.step, builder.getFalse());
    return builder.CreateAnd({builder.CreateICmpEQ(write.step, other.step),
                              builder.CreateICmpSLE(builder.CreateAdd(other.start, other.bytes), room),
                              builder.CreateICmpSLE(builder.CreateSub(write.bytes, other.start), room)});
}

/// The trips in which a write that moves up passes over a read that stays in place, given that some do.
SharedLoop::Stretch tripsOver(IRBuilderBase& builder, const Trail& write, const Trail& read) {
    const auto tripsToCover = [&](Value* distance) {
        Value* padded = builder.CreateAdd(distance, builder.CreateSub(write.step, builder.getInt64(1)));
        return builder.CreateUDiv(builder.CreateBinaryIntrinsic(Intrinsic::smax, padded, builder.getInt64(0)),
                                  write.step);
    };
    return {tripsToCover(builder.CreateAdd(builder.CreateSub(read.start, write.bytes), builder.getInt64(1))),
            tripsToCover(builder.CreateAdd(read.start, read.bytes))};
}

} // namespace

std::optional<Overlaps::Walk> Overlaps::walkOf(const MemoryAccess& access) const {
    const auto* bytes = dyn_cast<ConstantInt>(access.length);
    if (bytes == nullptr || !isa<LoadInst, StoreInst>(access.instruction))
        return std::nullopt;
    Walk walk{evolution_->getSCEV(access.pointer()), evolution_->getZero(bytes->getType()), bytes->getSExtValue()};
    if (const auto* moving = dyn_cast<SCEVAddRecExpr>(walk.start); moving && moving->getLoop() == loop_)
        walk = {moving->getStart(), moving->getStepRecurrence(*evolution_), walk.bytes};
    const SCEVExpander expander(*evolution_, access.instruction->getDataLayout(), "");
    const bool known = all_of(std::array{walk.start, walk.step}, [&](const SCEV* value) {
        return evolution_->isLoopInvariant(value, loop_) &&
               expander.isSafeToExpandAt(value, loop_->getLoopPreheader()->getTerminator());
    });
    return known && !(access.writes && walk.step->isZero()) ? std::optional(walk) : std::nullopt;
}

bool Overlaps::add(const MemoryAccess& write, const MemoryAccess& other) {
    const std::optional<Walk> first = walkOf(write);
    const std::optional<Walk> second = walkOf(other);
    if (!first || !second || pairs_.size() == kMaxCompared)
        return false;
    pairs_.emplace_back(*first, *second);
    return true;
}

SharedLoop::Stretch Overlaps::findSerialTrips(Value* trips) const {
    Instruction* before = loop_->getLoopPreheader()->getTerminator();
    SCEVExpander expander(*evolution_, before->getDataLayout(), "");
    IRBuilder<> builder(before);
    // An access that never happens may have any address, or none.
    const auto number = [&](const SCEV* value) {
        Value* expanded = builder.CreateFreeze(expander.expandCodeFor(value, nullptr, before));
        return builder.CreateBitOrPointerCast(expanded, builder.getInt64Ty());
    };
    const auto stepOf = [&](const Walk& walk) {
        return isa<SCEVConstant>(walk.step) ? cast<SCEVConstant>(walk.step)->getValue() : number(walk.step);
    };
    SharedLoop::Stretch all{trips, builder.getInt64(0)};
    for (const auto& [first, second] : pairs_) {
        Value* origin = number(first.start);
        const Trail write{builder.getInt64(0), stepOf(first), builder.getInt64(first.bytes)};
        const Trail other{builder.CreateSub(number(second.start), origin), stepOf(second),
                          builder.getInt64(second.bytes)};
        Value* clash = reachEachOther(builder, write, other, trips);
        SharedLoop::Stretch serial{builder.getInt64(0), trips};
        if (!second.step->isZero())
            clash = builder.CreateAnd(clash, builder.CreateNot(keepTogether(builder, write, other)));
        else if (isa<SCEVConstant>(first.step) && evolution_->isKnownPositive(first.step))
            serial = tripsOver(builder, write, other);
        all = {
            builder.CreateBinaryIntrinsic(Intrinsic::umin, all.begin, builder.CreateSelect(clash, serial.begin, trips)),
            builder.CreateBinaryIntrinsic(Intrinsic::umax, all.end,
                                          builder.CreateSelect(clash, serial.end, builder.getInt64(0)))};
    }
    Value* end = builder.CreateBinaryIntrinsic(Intrinsic::umin, all.end, trips);
    return {all.begin, builder.CreateBinaryIntrinsic(Intrinsic::umax, all.begin, end)};
}

} // namespace aira
