#include "device/tile_addresses.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>

namespace aira {

using namespace llvm;

namespace {

/// Where a loop steps through a row, it is the row's start that moves, so that this happens before the loop.
Value* moved(IRBuilderBase& builder, Value* pointer, Value* bytes) {
    auto* step = dyn_cast<GetElementPtrInst>(pointer);
    const auto* start = step != nullptr ? dyn_cast<Instruction>(step->getPointerOperand()) : nullptr;
    if (start == nullptr || start->getParent() == step->getParent() || isMarker(start))
        return builder.CreatePtrAdd(pointer, bytes);
    return builder.CreateGEP(step->getSourceElementType(), builder.CreatePtrAdd(step->getPointerOperand(), bytes),
                             SmallVector<Value*>(step->indices()));
}

} // namespace

TileAddresses::TileAddresses(Kernel& kernel, Variant& variant, const Jam& jam, Jam::Dimensions dimensions,
                             Jam::Lengths steps)
    : evolution_(kernel.pipeline.get<ScalarEvolutionAnalysis>(*variant.body)), steps_(steps),
      ranges_(kernel, *variant.body, variant.counts) {
    Expressions& e = kernel.expressions;
    std::set<Expression> guards;
    for (Instruction& instruction : instructions(*variant.body)) {
        Value* pointer = getLoadStorePointerOperand(&instruction);
        const Value* base = pointer != nullptr ? ranges_.baseOf(pointer) : nullptr;
        const Polynomial offset = base != nullptr ? ranges_.offsetOf(pointer, {}) : Polynomial();
        if (base == nullptr || offset.guards.contains(kUnknown))
            continue;
        Address& address = addresses_[&instruction];
        address.base = base;
        std::tie(address.fixed, address.varying) = ranges_.splitInvariant(offset);
        for (const auto& [side, dimension] : enumerate(dimensions))
            if (const auto stride = dimension ? strideOf(offset, base, jam, side, *dimension) : Polynomial())
                address.strides.at(side) = Polynomial{stride->terms, {}};
        guards.insert(offset.guards.begin(), offset.guards.end());
    }
    for (const Expression guard : guards)
        variant.condition = e.guarded(variant.condition, guard);
}

std::optional<Polynomial> TileAddresses::strideOf(const Polynomial& offset, const Value* base, const Jam& jam,
                                                  size_t side, unsigned dimension) {
    const auto hidesIndex = [&](unsigned atom) {
        const SCEV* source = ranges_.sourceOf(atom);
        return source != nullptr && SCEVExprContains(source, [&](const SCEV* part) {
                   return isa<SCEVUnknown>(part) && jam.varies(cast<SCEVUnknown>(part)->getValue(), side);
               });
    };
    Polynomial stride = offset.factor(ranges_.indexAtom(dimension)).first;
    if (jam.varies(base, side) || !ranges_.isInvariant(stride) ||
        any_of(offset.terms, [&](const auto& term) { return any_of(term.first, hidesIndex); }))
        return std::nullopt;
    return stride;
}

std::optional<TileAddresses::Walk> TileAddresses::walkOf(const LoadInst& load, const Loop& loop, size_t side) {
    const auto found = addresses_.find(&load);
    if (found == addresses_.end() || !found->second.strides.at(side) || !loop.isLoopInvariant(found->second.base))
        return std::nullopt;
    const Polynomial& offset = found->second.varying;
    const auto hidesTrip = [&](unsigned atom) {
        return ranges_.sourceOf(atom) != nullptr && !evolution_.isLoopInvariant(ranges_.sourceOf(atom), &loop);
    };
    const Polynomial& position = *found->second.strides.at(side);
    const Polynomial trip = offset.factor(ranges_.counterOf(&loop, {})).first;
    if (!ranges_.isInvariant(trip) ||
        any_of(offset.terms, [&](const auto& term) { return any_of(term.first, hidesTrip); }))
        return std::nullopt;
    const Walk walk{ranges_.upper(position), ranges_.upper(trip),
                    trip.isConstant() &&
                        (!position.isConstant() || std::abs(trip.constantTerm()) < std::abs(position.constantTerm()))};
    return walk.positionBytes != kUnknown && walk.tripBytes != kUnknown ? std::optional(walk) : std::nullopt;
}

void TileAddresses::rewrite(const Jam::Access& access) {
    const auto found = addresses_.find(access.original);
    if (found == addresses_.end())
        return;
    const Address& address = found->second;
    Polynomial fixed = address.fixed;
    Jam::Lengths uneven = access.place;
    for (const auto& [side, stride] : enumerate(address.strides))
        if (stride)
            fixed = fixed +
                    *stride * Polynomial::constant(std::int64_t{steps_.at(side)} * std::exchange(uneven.at(side), 0));

    Use& pointer = access.copy->getOperandUse(isa<StoreInst>(access.copy) ? 1 : 0);
    const auto [anchor, isNew] = anchors_.try_emplace(
        {access.copy->getParent(), address.base, address.varying.terms, uneven}, Anchor{pointer, fixed});
    Polynomial distance = fixed - anchor->second.fixed;
    const std::int64_t constant = distance.constantTerm();
    distance.terms.erase(Monomial());
    const Expression rows = ranges_.upper(distance);
    if (isNew || rows == kUnknown)
        return;
    IRBuilder<> builder(access.copy);
    Value* row = anchor->second.pointer;
    if (!distance.terms.empty())
        row = moved(builder, row, Kernel::valueOf(builder, rows, builder.getInt64Ty()));
    pointer.set(builder.CreateConstGEP1_64(builder.getInt8Ty(), row, constant));
}

} // namespace aira
