#include "device/jam.hpp"

#include "device/inline.hpp"
#include "device/support.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace aira {

using namespace llvm;

namespace {

constexpr unsigned kBothSides = 3;

bool readsConstant(const LoadInst& load) {
    const auto* table = dyn_cast<GlobalVariable>(getUnderlyingObject(load.getPointerOperand()));
    return table != nullptr && table->isConstant();
}

/// What leads to the value stays outside the branch. Otherwise the items would be worked out one after another, each
/// holding on to all that was loaded for it.
void storeOnlyIf(Value* condition, StoreInst* store) {
    IRBuilder<> builder(store);
    const Type* type = store->getValueOperand()->getType();
    if ((type->isIntegerTy() || type->isFloatingPointTy()) && type->getScalarSizeInBits() <= 64)
        callLibrary(builder, "aira_need", builder.getVoidTy(), {toWord(builder, store->getValueOperand())})
            ->setOnlyAccessesInaccessibleMemory();
    store->moveBefore(SplitBlockAndInsertIfThen(condition, store, false));
}

/// Each varying value's copies, for every item of the tile; items that agree share one.
class Copies {
public:
    explicit Copies(Jam::Lengths lengths) : lengths_(lengths) {}

    [[nodiscard]] unsigned items() const { return lengths_[0] * lengths_[1]; }
    [[nodiscard]] unsigned along(size_t side, unsigned item) const {
        return side == 0 ? item / lengths_[1] : item % lengths_[1];
    }

    void define(Value* value, unsigned sides, function_ref<Value*(unsigned item)> make) {
        SmallVector<Value*> copies;
        for (unsigned item = 0; item < items(); ++item) {
            const unsigned first =
                ((sides & 1) != 0 ? along(0, item) * lengths_[1] : 0) + ((sides & 2) != 0 ? along(1, item) : 0);
            copies.push_back(first == item ? make(item) : copies[first]);
        }
        copies_[value] = std::move(copies);
    }

    [[nodiscard]] Value* of(Value* value, unsigned item) const {
        const auto found = copies_.find(value);
        return found == copies_.end() ? value : found->second[item];
    }

private:
    Jam::Lengths lengths_;
    DenseMap<Value*, SmallVector<Value*>> copies_;
};

} // namespace

std::optional<Jam> Jam::analyse(Function& body, Dimensions dimensions) {
    Jam jam;
    jam.body_ = &body;
    jam.dimensions_ = dimensions;
    for (CallInst* index : findMarkers(body, Marker::Index))
        for (const auto& [side, dimension] : enumerate(dimensions))
            if (markerNumber(index, Marker::Index) == dimension)
                jam.spread(index, 1U << side);
    if (!jam.findFolds())
        return std::nullopt;
    for (Instruction& instruction : instructions(body)) {
        if (!jam.canRepeat(instruction))
            return std::nullopt;
        if (jam.sides_.contains(&instruction))
            jam.varying_.push_back(&instruction);
    }
    return jam.reliesOnWrittenData() ? std::nullopt : std::optional(std::move(jam));
}

/// Whether an address or a division depends on memory that another tile may be writing.
bool Jam::reliesOnWrittenData() const {
    SmallSetVector<const Value*, 32> doubtful;
    for (const Instruction* instruction : varying_)
        if (isa<LoadInst>(instruction) && !instruction->hasMetadata(LLVMContext::MD_invariant_load) &&
            !readsConstant(*cast<LoadInst>(instruction)))
            doubtful.insert(instruction);
    for (size_t next = 0; next < doubtful.size(); ++next) {
        for (const User* user : doubtful[next]->users()) {
            if (getLoadStorePointerOperand(user) == doubtful[next] ||
                (cast<Instruction>(user)->isIntDivRem() && !isSafeToSpeculativelyExecute(cast<Instruction>(user))))
                return true;
            doubtful.insert(user);
        }
    }
    return false;
}

bool Jam::findFolds() {
    for (CallInst* start : findMarkers(*body_, Marker::In)) {
        const int field = markerNumber(start, Marker::In).value_or(0);
        const auto found =
            matchAccumulation(start, [&](const Use& use) { return markerNumber(use.getUser(), Marker::Out) == field; });
        if (!found || !found->fold || !folds_.emplace(field, *found->fold).second)
            return false;
        spread(start, kBothSides);
    }
    return true;
}

void Jam::spread(Value* source, unsigned sides) {
    for (SmallVector<Value*> pending{source}; !pending.empty();) {
        Value* value = pending.pop_back_val();
        if (unsigned& known = sides_[value]; (known & sides) != sides) {
            known |= sides;
            append_range(pending, value->users());
        }
    }
}

bool Jam::canRepeat(const Instruction& instruction) const {
    const bool varies = sides_.contains(&instruction);
    if (const auto field = markerNumber(&instruction, Marker::Out))
        return folds_.contains(*field) == varies;
    if (isMarker(&instruction))
        return none_of(std::array{Marker::Scratch, Marker::GiveUp, Marker::Lane},
                       [&](Marker marker) { return markerNumber(&instruction, marker).has_value(); });
    if (const auto* call = dyn_cast<CallBase>(&instruction))
        return !call->mayReadOrWriteMemory() || isAssumeLikeIntrinsic(call) || !mathFunction(*call).empty();
    return !isa<AllocaInst>(instruction) && !instruction.isAtomic() && !(varies && instruction.isTerminator());
}

unsigned Jam::copiesOf(const Value* value, Lengths lengths) const {
    const unsigned sides = sides_.lookup(value);
    return ((sides & 1) != 0 ? lengths[0] : 1) * ((sides & 2) != 0 ? lengths[1] : 1);
}

void Jam::apply(const std::array<std::vector<Position>, kSides>& positions, function_ref<void(const Access&)> visit) {
    Copies copies({static_cast<unsigned>(positions[0].size()), static_cast<unsigned>(positions[1].size())});
    std::vector<std::tuple<Instruction*, unsigned, Instruction*>> clones; // with its item and its original
    std::map<int, Value*> starts;
    std::vector<Instruction*> results;
    std::vector<Instruction*> replaced;
    for (Instruction* original : varying_) {
        const unsigned sides = sides_.lookup(original);
        if (markerNumber(original, Marker::Out)) {
            results.push_back(original);
        } else if (const auto field = markerNumber(original, Marker::In)) {
            Value* identity = identityOf(folds_.at(*field), original->getType());
            starts[*field] = original;
            copies.define(original, sides, [&](unsigned) { return identity; });
        } else {
            replaced.push_back(original);
            copies.define(original, sides, [&](unsigned item) -> Value* {
                if (const size_t side = sides / 2; markerNumber(original, Marker::Index))
                    return positions.at(side)[copies.along(side, item)].index;
                Instruction* clone = original->clone();
                clone->insertBefore(original);
                clones.emplace_back(clone, item, original);
                return clone;
            });
        }
    }
    for (const auto& [clone, item, original] : clones)
        for (Use& operand : clone->operands())
            operand.set(copies.of(operand, item));
    for (const auto& [clone, item, original] : clones)
        if (isa<LoadInst, StoreInst>(clone))
            visit({original, clone, {copies.along(0, item), copies.along(1, item)}});

    const auto isOwn = [&](Instruction* before, unsigned item, unsigned sides) {
        IRBuilder<> builder(before);
        Value* own = builder.getTrue();
        for (const size_t side : {0, 1})
            if ((sides & (1U << side)) != 0)
                own = builder.CreateAnd(positions.at(side)[copies.along(side, item)].own, own);
        return own;
    };
    for (Instruction* result : results) {
        IRBuilder<> builder(result);
        const int field = markerNumber(result, Marker::Out).value_or(0);
        Value* total = starts.at(field);
        for (unsigned item = 0; item < copies.items(); ++item) {
            Value* more = createFold(builder, folds_.at(field), total, copies.of(result->getOperand(0), item));
            total = builder.CreateSelect(isOwn(result, item, kBothSides), more, total);
        }
        result->setOperand(0, total);
    }
    for (const auto& [clone, item, original] : clones)
        if (auto* store = dyn_cast<StoreInst>(clone))
            storeOnlyIf(isOwn(store, item, sides_.lookup(original)), store);
    for (Instruction* original : replaced)
        original->dropAllReferences();
    for (Instruction* original : replaced)
        original->eraseFromParent();
}

} // namespace aira
