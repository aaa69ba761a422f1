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

/// The bytes that it touches in all trips together.
Trail extentOf(IRBuilderBase& builder, const Trail& trail, Value* trips) {
    Value* travel = builder.CreateMul(trail.step, builder.CreateSub(trips, builder.getInt64(1)));
    return {builder.CreateAdd(trail.start, builder.CreateBinaryIntrinsic(Intrinsic::smin, travel, builder.getInt64(0))),
            builder.getInt64(0),
            builder.CreateAdd(builder.CreateBinaryIntrinsic(Intrinsic::abs, travel, builder.getFalse()), trail.bytes)};
}

Value* overlap(IRBuilderBase& builder, const Trail& a, const Trail& b) {
    Value* first = builder.CreateICmpSLT(a.start, builder.CreateAdd(b.start, b.bytes));
    return builder.CreateAnd(first, builder.CreateICmpSLT(b.start, builder.CreateAdd(a.start, a.bytes)));
}

/// Whether two that go in step are so close together that they can meet only in the same trip.
Value* keepTogether(IRBuilderBase& builder, const Trail& write, const Trail& other) {
    Value* room = builder.CreateBinaryIntrinsic(Intrinsic::abs, write.step, builder.getFalse());
    Value* behind = builder.CreateICmpSLE(builder.CreateAdd(other.start, other.bytes), room);
    return builder.CreateAnd(behind, builder.CreateICmpSLE(builder.CreateSub(write.bytes, other.start), room));
}

/// The trips in which `walker` is inside `extent`, given that some are. All of them, unless it moves up.
SharedLoop::Stretch tripsInside(IRBuilderBase& builder, const Trail& walker, const Trail& extent, Value* trips) {
    Value* one = builder.getInt64(1);
    Value* step = builder.CreateBinaryIntrinsic(Intrinsic::smax, walker.step, one);
    const auto tripsToCover = [&](Value* distance) {
        Value* padded = builder.CreateAdd(distance, builder.CreateSub(step, one));
        return builder.CreateUDiv(builder.CreateBinaryIntrinsic(Intrinsic::smax, padded, builder.getInt64(0)), step);
    };
    Value* rises = builder.CreateICmpEQ(step, walker.step);
    Value* lead = builder.CreateSub(extent.start, walker.start);
    Value* begin = tripsToCover(builder.CreateAdd(builder.CreateSub(lead, walker.bytes), one));
    Value* end = tripsToCover(builder.CreateAdd(lead, extent.bytes));
    return {builder.CreateSelect(rises, begin, builder.getInt64(0)), builder.CreateSelect(rises, end, trips)};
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
    const auto isFaster = [](const Walk& a, const Walk& b) {
        return !isa<SCEVConstant>(a.step) || (isa<SCEVConstant>(b.step) && cast<SCEVConstant>(a.step)->getAPInt().sgt(
                                                                               cast<SCEVConstant>(b.step)->getAPInt()));
    };
    SharedLoop::Stretch all{trips, builder.getInt64(0)};
    for (const auto& [first, second] : pairs_) {
        Value* origin = number(first.start);
        const Trail write{builder.getInt64(0), stepOf(first), builder.getInt64(first.bytes)};
        const Trail other{builder.CreateSub(number(second.start), origin), stepOf(second),
                          builder.getInt64(second.bytes)};
        const Trail written = extentOf(builder, write, trips);
        const Trail touched = extentOf(builder, other, trips);
        Value* clash = overlap(builder, written, touched);
        // Stretches run one after another, so it is enough that the trips of one side are in the serial one.
        SharedLoop::Stretch serial{builder.getInt64(0), trips};
        if (first.step == second.step)
            clash = builder.CreateAnd(clash, builder.CreateNot(keepTogether(builder, write, other)));
        else if (second.step->isZero() || isFaster(first, second))
            serial = tripsInside(builder, write, touched, trips);
        else
            serial = tripsInside(builder, other, written, trips);
        all = {
            builder.CreateBinaryIntrinsic(Intrinsic::umin, all.begin, builder.CreateSelect(clash, serial.begin, trips)),
            builder.CreateBinaryIntrinsic(Intrinsic::umax, all.end,
                                          builder.CreateSelect(clash, serial.end, builder.getInt64(0)))};
    }
    Value* end = builder.CreateBinaryIntrinsic(Intrinsic::umin, all.end, trips);
    return {all.begin, builder.CreateBinaryIntrinsic(Intrinsic::umax, all.begin, end)};
}

} // namespace aira
