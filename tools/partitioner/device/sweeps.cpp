#include "device/sweeps.hpp"

#include "device/coalescing.hpp"
#include "device/filling.hpp"
#include "device/library/sweep_layout.h"
#include "device/support.hpp"
#include "device/zones.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

namespace aira {

using namespace llvm;

namespace {

constexpr unsigned kLongestBody = 120; ///< A longer body is not bound by memory.
constexpr int kMaxReach = 2;           ///< Where there are rows.
constexpr int kMaxReachInLine = 8;
constexpr int kMaxSteps = 15;
constexpr int kMarginsInTile = 10; ///< The overlap at one edge is at most this part of a tile.
constexpr std::int64_t kMaxSide = 1 << 30;
constexpr std::int64_t kMaxCells = std::int64_t{1} << 36; ///< Its tiles can be counted in an int.

struct Distance {
    int rows = 0;
    int columns = 0;

    auto operator<=>(const Distance&) const = default;
};

StoreInst* onlyStore(Function& body) {
    const auto stores = to_vector(make_filter_range(make_pointer_range(instructions(body)), IsaPred<StoreInst>));
    return stores.size() == 1 ? cast<StoreInst>(stores.front()) : nullptr;
}

/// Whether it can run on values that mean nothing, and its result be thrown away.
bool isHarmless(const Instruction& instruction) {
    if (isMarker(&instruction))
        return any_of(std::array{Marker::Value, Marker::Index, Marker::End},
                      [&](Marker marker) { return markerNumber(&instruction, marker).has_value(); });
    return isa<LoadInst, StoreInst>(instruction)
               ? !instruction.isAtomic()
               : isa<ReturnInst>(instruction) || isSafeToSpeculativelyExecute(&instruction);
}

/// Leaves out the tests on the way to the store. Returns the condition under which every item passes them.
Expression straighten(Kernel& kernel, const Variant& variant) {
    kernel.pipeline.forget();
    Ranges ranges(kernel, *variant.body, variant.counts);
    StoreInst& store = *onlyStore(*variant.body);
    const Expression condition = conditionToReach(kernel, ranges, store);
    for (BasicBlock *block = store.getParent(), *before = nullptr; (before = block->getSinglePredecessor()) != nullptr;
         block = before)
        if (auto* branch = dyn_cast<BranchInst>(before->getTerminator()); branch && branch->isConditional())
            branch->setCondition(ConstantInt::getBool(store.getContext(), branch->getSuccessor(0) == block));
    kernel.pipeline.run(*variant.body, "simplifycfg,adce");
    return condition;
}

class Fusion {
public:
    Fusion(Kernel& kernel, Variant& variant, StoreInst& store)
        : kernel_(kernel), e_(kernel.expressions), variant_(variant), store_(store),
          ranges_(kernel, *variant.body, variant.counts), zones_(kernel, variant, ranges_),
          hasRows_(variant.counts.size() > 1),
          bytes_(static_cast<int>(kernel.layout().getTypeStoreSize(store.getValueOperand()->getType()))),
          offset_(ranges_.offsetOf(store.getPointerOperand(), {})) {}

    bool run() {
        if (!findGrid() || !findNeighbours() || (variant_.clamps && !requireClamps()) || !describe())
            return false;
        rewrite();
        return true;
    }

private:
    Expression addressOf(const Value* base) {
        const auto* global = dyn_cast_or_null<GlobalVariable>(base);
        if (global != nullptr)
            return global->isDeclarationForLinker() ? kernel_.addressOf(*global) : kUnknown;
        return base != nullptr ? markerNumber(base, Marker::Value).value_or(kUnknown) : kUnknown;
    }

    [[nodiscard]] bool isCell(const Type* type) const {
        return (type->isIntegerTy() || type->isFloatingPointTy()) && is_contained({1, 2, 4, 8}, bytes_) &&
               type->getScalarSizeInBits() == 8U * bytes_;
    }

    bool findGrid() {
        const auto [stride, rest] = offset_.factor(ranges_.indexAtom(variant_.fastest));
        std::tie(pitch_, corner_) =
            hasRows_ ? rest.factor(ranges_.indexAtom(1 - variant_.fastest)) : std::pair(Polynomial(), rest);
        return isCell(store_.getValueOperand()->getType()) && stride.isConstant() && stride.constantTerm() == bytes_ &&
               ranges_.isInvariant(pitch_) && ranges_.isInvariant(corner_) &&
               isMarker(ranges_.baseOf(store_.getPointerOperand()));
    }

    /// Where it reads, away from the grid's edges.
    Value* usualPointer(LoadInst& load) {
        Value* pointer = zones_.resolve(load.getPointerOperand(), Zones::kMiddle);
        return pointer != nullptr ? pointer : load.getPointerOperand();
    }

    [[nodiscard]] Polynomial bytesOf(Distance distance) const {
        return pitch_ * Polynomial::constant(distance.rows) +
               Polynomial::constant(std::int64_t{distance.columns} * bytes_);
    }

    /// From the cell that is set to the one that `load` reads, as if they were in one grid.
    std::optional<Distance> distanceOf(LoadInst& load) {
        const Polynomial difference = ranges_.offsetOf(usualPointer(load), {}) - offset_;
        for (const int rows : {0, -1, 1, -kMaxReach, kMaxReach}) {
            const Polynomial rest = difference - bytesOf({rows, 0});
            if (rest.isConstant() && rest.constantTerm() % bytes_ == 0 && isCell(load.getType()) &&
                std::abs(rest.constantTerm() / bytes_) <= (hasRows_ ? kMaxReach : kMaxReachInLine))
                return Distance{rows, static_cast<int>(rest.constantTerm() / bytes_)};
        }
        return std::nullopt;
    }

    /// The first grid is the array of which most cells are read.
    bool findNeighbours() {
        MapVector<const Value*, std::vector<LoadInst*>> arrays;
        for (Instruction& instruction : instructions(*variant_.body))
            if (auto* load = dyn_cast<LoadInst>(&instruction))
                arrays[ranges_.baseOf(usualPointer(*load))].push_back(load);
        for (const auto& [base, loads] : arrays)
            if (base != nullptr && isMarker(base) &&
                loads.size() > (source_ != nullptr ? arrays.lookup(source_).size() : 1) &&
                all_of(loads, [&](LoadInst* load) { return distanceOf(*load).has_value(); }))
                source_ = base;
        for (const auto& [base, loads] : arrays)
            for (LoadInst* load : loads)
                if (base == source_ && base != nullptr)
                    neighbours_[load] = distanceOf(*load).value_or(Distance());
                else
                    others_.push_back(load);
        variant_.clamps = any_of(make_first_range(neighbours_),
                                 [&](LoadInst* load) { return usualPointer(*load) != load->getPointerOperand(); });
        return source_ != nullptr && none_of(others_, [&](LoadInst* load) {
                   return isComputedFrom(load->getPointerOperand(), IsaPred<LoadInst>);
               });
    }

    /// That a load which would leave the grid takes the nearest cell inside it.
    bool requireClamps() {
        using Zone = Zones::Zone;
        const auto clamped = [](int distance, Zone zone) {
            return zone == (distance < 0 ? Zone::First : Zone::Last) ? 0 : distance;
        };
        constexpr int kZones = 3;
        for (int number = 0; number < (hasRows_ ? kZones * kZones : kZones); ++number) {
            const Zones::Place place{static_cast<Zone>(number % kZones), static_cast<Zone>(number / kZones)};
            for (const auto& [load, usual] : neighbours_) {
                Value* pointer = zones_.resolve(load->getPointerOperand(), place);
                if (pointer == nullptr || ranges_.baseOf(pointer) != source_ || std::abs(usual.rows) > 1 ||
                    std::abs(usual.columns) > 1)
                    return false;
                const Distance here{clamped(usual.rows, place.at(1 - variant_.fastest)),
                                    clamped(usual.columns, place.at(variant_.fastest))};
                if (!zones_.requireZero(ranges_.offsetOf(pointer, {}) - offset_ - bytesOf(here), place))
                    return false;
            }
        }
        require(zones_.condition());
        return true;
    }

    void require(Expression condition) { variant_.condition = e_.both(variant_.condition, condition); }

    /// The bytes that an access can reach.
    std::pair<Expression, Expression> rangeOf(Instruction& access) {
        Value* pointer = getLoadStorePointerOperand(&access);
        const Expression base = addressOf(ranges_.baseOf(pointer));
        const Polynomial offset = ranges_.offsetOf(pointer, {});
        const auto size = static_cast<std::int64_t>(kernel_.layout().getTypeStoreSize(getLoadStoreType(&access)));
        return {e_.add(base, ranges_.lower(offset)), e_.add(base, e_.plus(ranges_.upper(offset), size))};
    }

    void requireApart(std::pair<Expression, Expression> a, std::pair<Expression, Expression> b) {
        require(e_.either(e_.atMost(a.second, b.first), e_.atMost(b.second, a.first)));
    }

    bool describe() {
        aira_sweep sweep{};
        Distance least;
        Distance most;
        for (const auto& [load, distance] : neighbours_) {
            sweep.reach_rows = std::max(sweep.reach_rows, std::abs(distance.rows));
            sweep.reach_columns = std::max(sweep.reach_columns, std::abs(distance.columns));
            if (variant_.clamps)
                continue;
            least = std::min(least, distance);
            most = std::max(most, distance);
            // Its guards say that no subscript wraps.
            variant_.condition = e_.guarded(variant_.condition, rangeOf(*load).first);
        }
        sweep.tile_columns = hasRows_ ? AIRA_TILE_WIDTH : AIRA_TILE_LENGTH;
        sweep.tile_rows = hasRows_ ? std::min<int>(AIRA_TILE_BYTES / bytes_, AIRA_TILE_CELLS) / AIRA_TILE_WIDTH : 1;
        const int shortest = hasRows_ ? sweep.tile_rows : sweep.tile_columns;
        const int reach = std::max({sweep.reach_rows, sweep.reach_columns, 1});
        sweep.most_steps = std::clamp(shortest / (kMarginsInTile * reach) + 1, 3, kMaxSteps);

        const auto [to, toEnd] = rangeOf(store_);
        const Expression last = e_.plus(e_.subtract(toEnd, to), -bytes_);
        sweep.from = e_.add(addressOf(source_), ranges_.lower(corner_));
        sweep.to = to;
        sweep.pitch = ranges_.lower(pitch_);
        sweep.lowest = ranges_.lower(bytesOf(least));
        sweep.highest = e_.add(last, ranges_.lower(bytesOf(most)));
        sweep.columns = variant_.counts[variant_.fastest];
        sweep.rows = hasRows_ ? variant_.counts[1 - variant_.fastest] : e_.constant(1);

        require(e_.within(sweep.rows, 1, kMaxSide));
        require(e_.within(e_.multiply(sweep.rows, e_.plus(sweep.columns, sweep.tile_columns)), 1, kMaxCells));
        require(e_.within(sweep.columns, std::int64_t{2} * reach, kMaxSide));
        // Otherwise what lies beside one row would be a cell of the next.
        if (hasRows_)
            require(e_.atMost(e_.times(e_.plus(sweep.columns, variant_.clamps ? 0 : sweep.reach_columns), bytes_),
                              sweep.pitch));
        const auto whole = [&](Expression corner) {
            return std::pair(e_.add(corner, sweep.lowest), e_.add(corner, e_.plus(sweep.highest, bytes_)));
        };
        const std::pair from(sweep.from, e_.add(sweep.from, e_.plus(last, bytes_)));
        requireApart(whole(sweep.from), {to, toEnd});
        for (LoadInst* load : others_) {
            requireApart(rangeOf(*load), from);
            requireApart(rangeOf(*load), {to, toEnd});
        }
        if (variant_.condition == kUnknown || e_.constantValue(variant_.condition).value_or(1) <= 0)
            return false;
        kernel_.image.sweep = sweep;
        return true;
    }

    void rewrite() {
        IRBuilder<> builder(&variant_.body->getEntryBlock().front());
        const auto field = [&](size_t offset) {
            return createMarker(builder, Marker::In, builder.getInt32Ty(), static_cast<std::int64_t>(offset));
        };
        Value* slot = createMarker(builder, Marker::In, builder.getPtrTy(), offsetof(aira_cell, slot));
        Value* column = builder.CreateZExt(field(offsetof(aira_cell, column)), builder.getInt64Ty(), "", true);
        Value* row = builder.CreateZExt(field(offsetof(aira_cell, row)), builder.getInt64Ty(), "", true);
        for (CallInst* index : findMarkers(*variant_.body, Marker::Index))
            replaceAndErase(index,
                            markerNumber(index, Marker::Index) == static_cast<int>(variant_.fastest) ? column : row);
        for (const auto& [load, distance] : neighbours_) {
            builder.SetInsertPoint(load);
            Value* cells = builder.getInt32(distance.rows * AIRA_TILE_WIDTH + distance.columns);
            Value* word =
                callLibrary(builder, "aira_swept", builder.getInt64Ty(), {slot, cells, builder.getInt32(bytes_)});
            replaceAndErase(load, fromWord(builder, word, load->getType()));
        }
        builder.SetInsertPoint(&store_);
        createMarker(builder, Marker::Out, builder.getVoidTy(), offsetof(aira_cell, value),
                     toWord(builder, store_.getValueOperand()));
        store_.eraseFromParent();
        variant_.cellBytes = bytes_;
        variant_.counts = {e_.constant(1)};
        variant_.fastest = 0;
    }

    Kernel& kernel_;
    Expressions& e_;
    Variant& variant_;
    StoreInst& store_;
    Ranges ranges_;
    Zones zones_;
    bool hasRows_;
    int bytes_;
    Polynomial offset_; ///< Of the store, as are the next two.
    Polynomial pitch_;
    Polynomial corner_;
    const Value* source_ = nullptr;
    MapVector<LoadInst*, Distance> neighbours_;
    std::vector<LoadInst*> others_;
};

} // namespace

std::optional<Variant> fuseSweeps(Kernel& kernel, const Variant& from) {
    kernel.pipeline.forget();
    if (from.counts.size() > 2 || !from.disjoint || kernel.stateBytes > 0 || onlyStore(*from.body) == nullptr ||
        from.body->getInstructionCount() > kLongestBody || !kernel.pipeline.get<LoopAnalysis>(*from.body).empty() ||
        !findMarkers(*from.body, Marker::GiveUp).empty())
        return std::nullopt;
    Variant variant = from.cloned();
    Function& body = *variant.body;
    variant.condition = kernel.expressions.both(variant.condition, straighten(kernel, variant));
    const bool fused = body.size() == 1 && all_of(instructions(body), isHarmless) && onlyStore(body) != nullptr &&
                       Fusion(kernel, variant, *onlyStore(body)).run();
    kernel.pipeline.run(body, "adce");
    if (fused)
        return variant;
    body.eraseFromParent();
    return std::nullopt;
}

} // namespace aira
