#include "device/tiles.hpp"

#include "device/chunks.hpp"
#include "device/coalescing.hpp"
#include "device/entry.hpp"
#include "device/inline.hpp"
#include "device/jam.hpp"
#include "device/stages.hpp"
#include "features/count.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace aira {

using namespace llvm;

namespace {

constexpr size_t kAcross = 0; ///< The side that lies across the threads of a warp.
constexpr size_t kAlong = 1;  ///< The other. In the fastest dimension, its items are a warp apart.

constexpr unsigned kMaxInstructions = 1200;
constexpr unsigned kMaxCarriedBits = 80 * 32;
constexpr unsigned kMaxShortInstructions = 320;
constexpr double kMaxShortBytes = 48;
constexpr double kLoadCost = 6;       ///< In instructions.
constexpr double kScatteredCost = 64; ///< The same, where each thread of a warp needs a transaction of its own.
constexpr double kMathCost = 40;      ///< Of a function of libm; half that in single precision.
constexpr double kIndexCost = 20;     ///< Of finding an item's index in one dimension.
constexpr double kLeastGain = 1.25;

/// With fewer threads, the items are better spread over more.
constexpr std::int32_t kEnoughLongTiles = 12'000;
constexpr std::int32_t kEnoughShortTiles = 120'000;

struct Shape {
    Jam::Dimensions dimensions;
    Jam::Lengths lengths{1, 1};
    bool alongWarp = true; ///< kAlong is the fastest dimension.
    unsigned warps = 1;    ///< That follow each other across, and are moved back together.

    [[nodiscard]] Jam::Lengths steps() const { return {1, alongWarp ? static_cast<unsigned>(kWarp) : 1}; }
    [[nodiscard]] std::int64_t span(size_t side) const {
        return std::int64_t{lengths.at(side)} * (side == kAcross ? warps : steps()[kAlong]);
    }

    /// As far as they are constants.
    [[nodiscard]] bool suits(ArrayRef<Expression> counts, const Expressions& e) const {
        return all_of(std::array{kAcross, kAlong}, [&](size_t side) {
            const auto dimension = dimensions.at(side);
            const auto count = dimension ? e.constantValue(counts[*dimension]) : std::nullopt;
            return !count ||
                   (*count >= span(side) && 3 * alignTo(*count, span(side)) <= 4 * static_cast<std::uint64_t>(*count));
        });
    }
};

class Chooser {
public:
    Chooser(Kernel& kernel, const Variant& variant)
        : e_(kernel.expressions), variant_(variant), body_(*variant.body),
          loops_(kernel.pipeline.get<LoopAnalysis>(body_)) {
        Origins origins(kernel, body_);
        Ranges ranges(kernel, body_, variant.counts);
        for (const Instruction& instruction : instructions(body_)) {
            if (isMathCall(instruction))
                costs_[&instruction] = instruction.getType()->isFloatTy() ? kMathCost / 2 : kMathCost;
            else if (!isMarker(&instruction) && !isFree(instruction))
                costs_[&instruction] = 1;
        }
        for (const MemoryAccess& access : memoryAccesses(body_)) {
            const bool scattered = isScattered(access, ranges.indexAtom(variant.fastest), nullptr, origins, ranges);
            costs_[access.instruction] = scattered ? kScatteredCost : kLoadCost;
            if (const auto* length = dyn_cast<ConstantInt>(access.length))
                bytes_ += static_cast<double>(length->getZExtValue());
        }
    }

    [[nodiscard]] bool isShort() const { return loops_.empty() && bytes_ <= shortBytes_; }

    std::optional<Shape> choose() {
        considerAll();
        // A somewhat longer body that has found no reuse still gains loads in flight.
        if (!best_ && !isShort()) {
            shortBytes_ *= 2;
            if (isShort())
                considerAll();
        }
        return best_;
    }

private:
    void considerAll() {
        for (unsigned dimension = variant_.counts.size(); dimension-- > 0;)
            if (dimension != variant_.fastest)
                consider({dimension, std::nullopt}, {{4, 1}, {isShort() ? 2U : 8U, 1}});
        if (!isShort() || !best_)
            consider({std::nullopt, variant_.fastest}, {{1, 4}});
        for (unsigned dimension = variant_.counts.size(); dimension-- > 0 && !loops_.empty();)
            if (dimension != variant_.fastest)
                consider({dimension, variant_.fastest}, {{4, 2}, {4, 4}, {8, 4}});
        // A blocked algorithm's fastest dimension is too short for a tile, which may then reach into the next blocks.
        if (!loops_.empty() && e_.constantValue(variant_.counts[variant_.fastest]))
            for (unsigned across = variant_.counts.size(); across-- > 0;)
                for (unsigned along = across; along-- > 0;)
                    if (across != variant_.fastest && along != variant_.fastest)
                        consider({across, along}, {{4, 4}, {8, 4}});
    }

    void consider(Jam::Dimensions dimensions, std::initializer_list<Jam::Lengths> shapes) {
        const std::optional<Jam> jam = Jam::analyse(body_, dimensions);
        if (!jam)
            return;
        const double alone = costOfItem(*jam, {1, 1});
        for (const Jam::Lengths lengths : shapes) {
            // A short item gains from the loads in flight too, which its cost does not show.
            const double gain = alone / costOfItem(*jam, lengths) * (isShort() ? kLeastGain : 1);
            if (gain > kLeastGain * gain_ || (best_ && gain > 1.1 * gain_)) {
                const Shape shape{dimensions, lengths, dimensions[kAlong] == variant_.fastest};
                if (!fits(*jam, lengths) || !shape.suits(variant_.counts, e_))
                    continue;
                best_ = shape;
                gain_ = gain;
            }
        }
    }

    [[nodiscard]] double costOfItem(const Jam& jam, Jam::Lengths lengths) const {
        double cost = kIndexCost * static_cast<double>(variant_.counts.size());
        for (const Instruction& instruction : instructions(body_))
            cost +=
                costs_.lookup(&instruction) * staticWeight(&instruction, loops_) * jam.copiesOf(&instruction, lengths);
        return cost / (lengths[0] * lengths[1]);
    }

    /// Whether the tile's code is of a reasonable length, and what its loops carry leaves registers for the rest.
    [[nodiscard]] bool fits(const Jam& jam, Jam::Lengths lengths) const {
        double size = 0;
        DenseMap<const BasicBlock*, std::uint64_t> carried;
        for (const Instruction& instruction : instructions(body_)) {
            const double length = isMathCall(instruction) ? kMathCost : std::min(costs_.lookup(&instruction), 1.0);
            size += length * jam.copiesOf(&instruction, lengths);
            if (isa<PHINode>(instruction))
                carried[instruction.getParent()] += body_.getDataLayout().getTypeSizeInBits(instruction.getType()) *
                                                    jam.copiesOf(&instruction, lengths);
        }
        return size <= (isShort() ? kMaxShortInstructions : kMaxInstructions) &&
               all_of(make_second_range(carried), [](std::uint64_t bits) { return bits <= kMaxCarriedBits; });
    }

    const Expressions& e_;
    const Variant& variant_;
    Function& body_;
    const LoopInfo& loops_;
    DenseMap<const Instruction*, double> costs_;
    double bytes_ = 0;
    double shortBytes_ = kMaxShortBytes;
    std::optional<Shape> best_;
    double gain_ = 1;
};

/// Gives a variant the dimensions that count tiles. A warp lies in the fastest; the warps of a block then follow each
/// other across, so that they load the same values along.
class Tiler {
public:
    Tiler(Kernel& kernel, Variant& variant, const Shape& shape)
        : kernel_(kernel), e_(kernel.expressions), variant_(variant), shape_(shape),
          counts_(chunkCounts(kernel, std::exchange(variant.counts, {}))),
          indices_(findMarkers(*variant.body, Marker::Index)), builder_(variant.body->getContext()) {}

    void run(Jam& jam, TileAddresses& addresses, Stages* stages) {
        BasicBlock& entry = variant_.body->getEntryBlock();
        SplitBlock(&entry, entry.begin());
        builder_.SetInsertPoint(entry.getTerminator());
        const unsigned fastest = variant_.fastest;
        for (unsigned dimension = 0; dimension < counts_.size(); ++dimension)
            if (dimension != fastest && !is_contained(shape_.dimensions, dimension))
                keep(dimension);

        std::array<std::vector<Jam::Position>, Jam::kSides> positions;
        positions.fill({{nullptr, builder_.getTrue()}});
        const auto second = shape_.dimensions[kAlong];
        Value* along = second ? addTiles(*second, shape_.span(kAlong)) : nullptr;
        Value* warp = builder_.getInt64(0);
        if (const auto across = shape_.dimensions[kAcross]) {
            Value* start = addTiles(*across, shape_.span(kAcross));
            warp = stages != nullptr ? addDimension(e_.constant(shape_.warps)) : warp;
            positions[kAcross] = lineUp(kAcross, *across, start,
                                        builder_.CreateNUWMul(warp, builder_.getInt64(shape_.lengths[kAcross])));
        }
        Value* lane = shape_.alongWarp ? addDimension(e_.constant(kWarp)) : builder_.getInt64(0);
        if (second)
            positions[kAlong] = lineUp(kAlong, *second, along, lane);
        if (!shape_.alongWarp)
            keep(fastest);
        variant_.fastest = variant_.counts.size() - 1;
        jam.apply(positions, [&](const Jam::Access& access) {
            if (stages == nullptr || !stages->take(access))
                addresses.rewrite(access);
        });
        if (stages != nullptr)
            stages->apply(warp, lane);
        for (const auto& [marker, index] : kept_)
            replaceAndErase(marker, index);
    }

private:
    Value* countOf(unsigned dimension) { return Kernel::valueOf(builder_, counts_[dimension], builder_.getInt64Ty()); }

    Value* addDimension(Expression count) {
        variant_.counts.push_back(count);
        return createMarker(builder_, Marker::Index, builder_.getInt64Ty(), std::ssize(variant_.counts) - 1);
    }

    Value* inLoop(unsigned dimension, Value* index) {
        return dimension == 0 ? indexInLoop(kernel_, builder_, index) : index;
    }

    void keep(unsigned dimension) {
        Value* index = inLoop(dimension, addDimension(counts_[dimension]));
        for (CallInst* marker : indices_)
            if (markerNumber(marker, Marker::Index) == static_cast<int>(dimension))
                kept_.emplace_back(marker, index);
    }

    /// Returns the index at which this thread's tile begins. A quarter of the tiles' room may go to waste.
    Value* addTiles(unsigned dimension, std::int64_t span) {
        const Expression tiles = e_.divide(e_.plus(counts_[dimension], span - 1), e_.constant(span));
        const Expression needed = e_.max(e_.times(tiles, 3 * span), e_.constant(4 * span));
        variant_.condition = e_.both(variant_.condition, e_.atMost(needed, e_.times(counts_[dimension], 4)));
        return builder_.CreateNUWMul(addDimension(tiles), builder_.getInt64(span));
    }

    std::vector<Jam::Position> lineUp(size_t side, unsigned dimension, Value* start, Value* lane) {
        const std::uint64_t step = shape_.steps().at(side);
        Value* latest = builder_.CreateNUWSub(countOf(dimension), builder_.getInt64(shape_.span(side)));
        Value* first = builder_.CreateNUWAdd(builder_.CreateBinaryIntrinsic(Intrinsic::umin, start, latest), lane);
        Value* overlap = builder_.CreateTrunc(builder_.CreateSub(start, first), builder_.getInt32Ty());
        first = inLoop(dimension, first);
        std::vector<Jam::Position> positions;
        for (std::uint64_t offset = 0; offset < shape_.lengths.at(side) * step; offset += step)
            positions.push_back({builder_.CreateNUWAdd(first, builder_.getInt64(offset)),
                                 builder_.CreateICmpSLE(overlap, builder_.getInt32(offset))});
        return positions;
    }

    Kernel& kernel_;
    Expressions& e_;
    Variant& variant_;
    const Shape& shape_;
    std::vector<Expression> counts_; ///< Of the items.
    std::vector<CallInst*> indices_;
    std::vector<std::pair<CallInst*, Value*>> kept_;
    IRBuilder<> builder_;
};

/// A tile's registers leave room for few threads, so each must have several trips' loads in flight.
void unrollShortLoops(Kernel& kernel, Function& body) {
    constexpr unsigned kShortLoop = 160;
    constexpr unsigned kTripsInFlight = 4;
    kernel.pipeline.run(body, "early-cse<memssa>,adce,loop-mssa(licm)");
    for (Loop* loop : kernel.pipeline.get<LoopAnalysis>(body).getLoopsInPreorder())
        if (loop->getNumBlocks() == 1 && loop->getHeader()->size() <= kShortLoop)
            addStringMetadataToLoop(loop, "llvm.loop.unroll.count", kTripsInFlight);
}

} // namespace

std::optional<Variant> tile(Kernel& kernel, const Variant& from) {
    if (from.body->getInstructionCount() > kMaxInstructions)
        return std::nullopt;
    kernel.pipeline.forget();
    Chooser chooser(kernel, from);
    const std::optional<Shape> shape = chooser.choose();
    if (!shape)
        return std::nullopt;

    Variant variant = from.cloned();
    variant.enoughItems = chooser.isShort() ? kEnoughShortTiles : kEnoughLongTiles;
    variant.tile = shape->lengths[0] * shape->lengths[1];
    if (std::optional<Jam> jam = Jam::analyse(*variant.body, shape->dimensions)) {
        TileAddresses addresses(kernel, variant, *jam, shape->dimensions, shape->steps());
        const Shape whole{shape->dimensions, shape->lengths, shape->alongWarp, Stages::kWarps};
        std::optional<Stages> stages;
        if (whole.dimensions[kAcross] && whole.alongWarp && whole.suits(variant.counts, kernel.expressions))
            stages.emplace(kernel, *variant.body, *jam, addresses, whole.lengths);
        variant.staged = stages && !stages->empty();
        Tiler(kernel, variant, variant.staged ? whole : *shape)
            .run(*jam, addresses, variant.staged ? &*stages : nullptr);
    }
    unrollShortLoops(kernel, *variant.body);
    Expressions& e = kernel.expressions;
    variant.condition = e.both(variant.condition, e.within(itemsOf(variant, e), 1, kMaxTiles));
    return variant;
}

} // namespace aira
