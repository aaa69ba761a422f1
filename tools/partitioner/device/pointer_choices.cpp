#include "device/pointer_choices.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/Local.h>

namespace aira {

using namespace llvm;

namespace {

/// The pointer, and those that it is computed from, nearest first.
SmallVector<Value*> ancestorsOf(Value* pointer) {
    SmallVector<Value*> ancestors{pointer};
    while (auto* element = dyn_cast<GEPOperator>(ancestors.back()))
        ancestors.push_back(element->getPointerOperand());
    return ancestors;
}

Value* offsetFrom(IRBuilder<>& builder, Value* base, Value* pointer) {
    if (pointer == base)
        return builder.getInt64(0);
    auto* element = cast<GEPOperator>(pointer);
    Value* before = offsetFrom(builder, base, element->getPointerOperand());
    Value* step = emitGEPOffset(&builder, builder.GetInsertBlock()->getDataLayout(), element);
    return element->getPointerOperand() == base ? step : builder.CreateAdd(before, step);
}

void chooseOffset(SelectInst& choice) {
    const SmallVector<Value*> ancestors = ancestorsOf(choice.getTrueValue());
    const auto* const base = std::ranges::find_first_of(ancestors, ancestorsOf(choice.getFalseValue()));
    if (base == ancestors.end())
        return;
    IRBuilder<> builder(&choice);
    Value* ifTrue = offsetFrom(builder, *base, choice.getTrueValue());
    Value* ifFalse = offsetFrom(builder, *base, choice.getFalseValue());
    choice.replaceAllUsesWith(
        builder.CreatePtrAdd(*base, builder.CreateSelect(choice.getCondition(), ifTrue, ifFalse)));
    RecursivelyDeleteTriviallyDeadInstructions(&choice);
}

} // namespace

void chooseOffsets(Function& function) {
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
        for (Instruction& instruction : make_early_inc_range(*block))
            if (auto* choice = dyn_cast<SelectInst>(&instruction); choice && choice->getType()->isPointerTy())
                chooseOffset(*choice);
}

} // namespace aira
