#include "device/update.hpp"

#include "device/control_flow.hpp"
#include "device/folds.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace aira {

using namespace llvm;

namespace {

bool sameLine(const Instruction* a, const Instruction* b) {
    return a->getDebugLoc() && b->getDebugLoc() && a->getDebugLoc().getLine() == b->getDebugLoc().getLine();
}

/// Whether two values are computed alike from the same things. A load that the source wrote twice counts as one:
/// a race-free iteration does not change a subscript between the two sides of `a[k[i]] = a[k[i]] + 1`.
bool computedAlike(const Value* a, const Value* b, unsigned depth = 0) {
    const auto* left = dyn_cast<Instruction>(a);
    const auto* right = dyn_cast<Instruction>(b);
    constexpr unsigned kMaxDepth = 10;
    if (a == b || left == nullptr || right == nullptr)
        return a == b;
    if (depth == kMaxDepth || !left->isSameOperationAs(right) || isa<PHINode, AllocaInst>(left) ||
        left->mayWriteToMemory())
        return false;
    if (isa<LoadInst>(left) && !sameLine(left, right))
        return false;
    return all_of(zip(left->operand_values(), right->operand_values()),
                  [&](const auto& pair) { return computedAlike(std::get<0>(pair), std::get<1>(pair), depth + 1); });
}

bool readsWhatItStores(const Value* value, const StoreInst* store) {
    const auto* load = dyn_cast<LoadInst>(value);
    return load != nullptr && load->getType() == store->getValueOperand()->getType() &&
           computedAlike(load->getPointerOperand(), store->getPointerOperand());
}

void createAtomicProduct(StoreInst* store) {
    IRBuilder<> builder(store);
    Value* factor = store->getValueOperand();
    Type* bits = builder.getIntNTy(factor->getType()->getScalarSizeInBits());
    BasicBlock* before = store->getParent();
    BasicBlock* retry = SplitBlock(before, store);
    BasicBlock* after = SplitBlock(retry, store);
    retry->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(retry);
    PHINode* guess = builder.CreatePHI(bits, 2);
    Value* product = createFold(builder, Fold::Multiply, builder.CreateBitCast(guess, factor->getType()), factor);
    Value* outcome =
        builder.CreateAtomicCmpXchg(store->getPointerOperand(), guess, builder.CreateBitCast(product, bits),
                                    store->getAlign(), AtomicOrdering::Monotonic, AtomicOrdering::Monotonic);
    guess->addIncoming(Constant::getNullValue(bits), before);
    guess->addIncoming(builder.CreateExtractValue(outcome, 0), retry);
    builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), after, retry);
}

void replaceByAtomic(StoreInst* store, Fold fold) {
    using Atomic = AtomicRMWInst;
    constexpr std::array kOperations{Atomic::Add,  Atomic::BAD_BINOP, Atomic::And, Atomic::Or,
                                     Atomic::Xor,  Atomic::Min,       Atomic::Max, Atomic::UMin,
                                     Atomic::UMax, Atomic::FMin,      Atomic::FMax};
    Value* value = store->getValueOperand();
    const auto operation = fold == Fold::Add && value->getType()->isFloatingPointTy()
                               ? Atomic::FAdd
                               : kOperations.at(static_cast<size_t>(fold));
    if (fold == Fold::Multiply)
        createAtomicProduct(store);
    else
        IRBuilder<>(store).CreateAtomicRMW(operation, store->getPointerOperand(), value, store->getAlign(),
                                           AtomicOrdering::Monotonic);
    store->eraseFromParent();
}

std::optional<Update> matchTestAndSet(StoreInst* store) {
    BasicBlock* block = store->getParent();
    const BasicBlock* before = block->getSinglePredecessor();
    auto* branch = before != nullptr ? dyn_cast<BranchInst>(block->getSinglePredecessor()->getTerminator()) : nullptr;
    auto* test = branch != nullptr && branch->isConditional() ? dyn_cast<CmpInst>(branch->getCondition()) : nullptr;
    if (test == nullptr || !test->hasOneUse() || count_if(*block, hasEffect) != 1 ||
        block->getSingleSuccessor() == nullptr || !is_contained(successors(branch), block->getSingleSuccessor()) ||
        isa<PHINode>(block->getSingleSuccessor()->front()))
        return std::nullopt;
    const bool taken = branch->getSuccessor(0) == block;
    for (const unsigned side : {0U, 1U}) {
        if (!readsWhatItStores(test->getOperand(side), store) || !test->getOperand(side)->hasOneUse() ||
            !computedAlike(test->getOperand(1 - side), store->getValueOperand()))
            continue;
        const auto predicate = side == 1 ? test->getPredicate() : test->getSwappedPredicate();
        const auto fold = foldOfPredicate(taken ? predicate : CmpInst::getInversePredicate(predicate));
        if (fold)
            return Update{cast<Instruction>(test->getOperand(side)), store, *fold, test, taken};
    }
    return std::nullopt;
}

} // namespace

std::optional<Update> Update::match(StoreInst* store) {
    Type* type = store->getValueOperand()->getType();
    if ((!type->isIntegerTy() && !type->isFloatingPointTy()) || type->getScalarSizeInBits() > 64 ||
        store->getAlign().value() * 8 < type->getScalarSizeInBits())
        return std::nullopt;
    SmallSetVector<Value*, 16> operands;
    operands.insert(store->getValueOperand());
    for (size_t next = 0; next < operands.size(); ++next) {
        auto* operand = dyn_cast<Instruction>(operands[next]);
        if (operand != nullptr && !isa<LoadInst>(operand))
            operands.insert(operand->value_op_begin(), operand->value_op_end());
        if (operand == nullptr || !readsWhatItStores(operand, store))
            continue;
        const auto found = matchAccumulation(operand, [&](const Use& use) { return &use == &store->getOperandUse(0); });
        return found && found->fold ? std::optional(Update{operand, store, *found->fold, nullptr, true}) : std::nullopt;
    }
    return matchTestAndSet(store);
}

void Update::makeAtomic() const {
    if (test != nullptr)
        replaceAndErase(test, ConstantInt::getBool(test->getContext(), storesIfTrue));
    replaceAndErase(load, identityOf(fold, load->getType()));
    replaceByAtomic(store, fold);
}

} // namespace aira
