#include "device/bind.hpp"

#include "device/inline.hpp"
#include "device/pack_unit.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

namespace aira {

using namespace llvm;

namespace {

unsigned numberIn(const CallInst* call) {
    return cast<ConstantInt>(call->getArgOperand(0))->getZExtValue();
}

void replaceIn(Function& function, Value* old, Value* replacement) {
    if (auto* constant = dyn_cast<Constant>(old))
        convertUsersOfConstantsToInstructions(constant, &function);
    for (Use& use : make_early_inc_range(old->uses())) {
        auto* user = dyn_cast<Instruction>(use.getUser());
        if (user == nullptr || user->getFunction() != &function)
            continue;
        if (const auto* intrinsic = dyn_cast<IntrinsicInst>(user);
            intrinsic && intrinsic->getIntrinsicID() == Intrinsic::threadlocal_address)
            replaceAndErase(user, replacement);
        else
            use.set(replacement);
    }
}

Value* variableBehind(Value* address) {
    const auto* intrinsic = dyn_cast<IntrinsicInst>(address);
    return intrinsic && intrinsic->getIntrinsicID() == Intrinsic::threadlocal_address ? intrinsic->getArgOperand(0)
                                                                                      : address;
}

/// The length that `value` is computed from; the shorter dimensions are bound already.
Argument* unboundArgument(Value* value) {
    if (auto* argument = dyn_cast<Argument>(value))
        return argument;
    if (isa<BinaryOperator, CastInst, PHINode, SelectInst>(value))
        for (Value* operand : cast<Instruction>(value)->operand_values())
            if (Argument* argument = unboundArgument(operand))
                return argument;
    return nullptr;
}

/// A new function of `type` that takes over the blocks of `function`.
Function* moveBody(Function& function, FunctionType* type, const Twine& name) {
    Function* moved = Function::Create(type, GlobalValue::ExternalLinkage, name, function.getParent());
    moved->splice(moved->begin(), &function);
    moved->addFnAttr(kPreparedAttribute);
    moved->setSubprogram(function.getSubprogram());
    function.setSubprogram(nullptr);
    function.deleteBody();
    return moved;
}

bool isSelfContained(Function& function) {
    return all_of(instructions(function), [](const Instruction& instruction) {
        if (isa<CallBase>(instruction) && !isDeviceCall(cast<CallBase>(instruction)))
            return false;
        return !instruction.getType()->isX86_FP80Ty() &&
               none_of(instruction.operand_values(), [](const Value* operand) {
                   const auto* global = dyn_cast<GlobalVariable>(operand->stripInBoundsConstantOffsets());
                   return (global != nullptr && global->isDeclaration()) || operand->getType()->isX86_FP80Ty();
               });
    });
}

Function* findReductionRegion(const Kernel& kernel, unsigned slot) {
    const std::string site = std::to_string(&kernel.plan - kernel.unit.kernels.data());
    for (Function& function : kernel.module())
        if (!function.isDeclaration() && function.getFnAttribute(kSiteAttribute).getValueAsString() == site &&
            function.getFnAttribute(kInstanceAttribute).getValueAsString() == kernel.image.instance &&
            function.getFnAttribute(kReductionAttribute).getValueAsString() == std::to_string(slot))
            return &function;
    return nullptr;
}

} // namespace

Verdict bindCaptures(Kernel& kernel, Function& outlined) {
    LLVMContext& context = outlined.getContext();
    prepareFunction(outlined);
    kernel.pipeline.run(outlined, "sroa");
    Function& body = *moveBody(outlined, FunctionType::get(Type::getVoidTy(context), false), "aira.body");
    kernel.body = &body;
    IRBuilder<> builder(&*body.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    builder.SetInsertPoint(builder.CreateIntrinsic(Intrinsic::donothing, {}, {}));

    for (CallInst* call : findCalls(body, "aira_device_extent")) {
        if (Argument* argument = unboundArgument(call->getArgOperand(1)))
            argument->replaceAllUsesWith(
                Kernel::valueOf(builder, kernel.expressions.slotValue(numberIn(call), 0, 8), argument->getType()));
        call->eraseFromParent();
    }
    kernel.sizes.resize(kernel.plan.captures.size());
    for (CallInst* call : findCalls(body, "aira_device_bind")) {
        const unsigned slot = numberIn(call);
        Value* variable = variableBehind(call->getArgOperand(1));
        if (const auto* size = dyn_cast<ConstantInt>(call->getArgOperand(2)))
            kernel.sizes[slot] = size->getZExtValue();
        // The size of a variable-length array must survive until the array gets its storage.
        if (auto* size = dyn_cast<Instruction>(call->getArgOperand(2)))
            createMarker(builder, Marker::Size, builder.getVoidTy(), slot, size)->moveBefore(call);
        call->eraseFromParent();
        if (!isa<Argument, GlobalVariable>(variable))
            return kernel.obstacle(Cause::Unsupported, "the variable '" + kernel.plan.captures[slot].name + "'",
                                   nullptr);
        replaceIn(body, variable, createMarker(builder, Marker::Variable, builder.getPtrTy(), slot));
        if (auto* global = dyn_cast<GlobalVariable>(variable))
            kernel.boundGlobals.emplace_back(global, slot);
    }
    for (CallInst* call : findCalls(body, "aira_device_index"))
        replaceAndErase(call, createMarker(builder, Marker::Index, builder.getInt64Ty(), numberIn(call)));
    for (CallInst* call : findCalls(body, "aira_device_kernel"))
        call->eraseFromParent();
    for (const unsigned slot : kernel.plan.countSlots)
        kernel.counts.push_back(kernel.expressions.slotValue(slot, 0, 8));

    for (BasicBlock& block : body)
        if (isa<ReturnInst>(block.getTerminator()))
            createMarker(builder, Marker::End, builder.getVoidTy())->moveBefore(block.getTerminator());

    // The first two arguments lead to thread numbers that only calls of the OpenMP library take.
    Value* number = new AllocaInst(builder.getInt32Ty(), 0, "", body.getEntryBlock().begin());
    builder.CreateStore(builder.getInt32(0), number);
    outlined.getArg(0)->replaceAllUsesWith(number);
    outlined.getArg(1)->replaceAllUsesWith(number);
    kernel.pipeline.run(body, "dce");
    for (Argument& argument : outlined.args())
        if (!argument.use_empty())
            return kernel.obstacle(Cause::Unsupported,
                                   "a variable or array length that no expression in the loop names",
                                   dyn_cast<Instruction>(argument.user_back()));
    return std::nullopt;
}

void bindGlobalsInCallees(Kernel& kernel) {
    IRBuilder<> builder(&*kernel.body->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    // `private` and its kin apply to the text of the construct only; callees go on seeing the original.
    for (const auto& [global, slot] : kernel.boundGlobals)
        if (kernel.plan.captures[slot].sharing == Sharing::Shared || global->isThreadLocal())
            replaceIn(*kernel.body, global, createMarker(builder, Marker::Variable, builder.getPtrTy(), slot));
    kernel.pipeline.run(*kernel.body, "early-cse");
}

bool extractReduction(Kernel& kernel, Carrier& carrier) {
    Function* region = findReductionRegion(kernel, carrier.slot);
    if (region == nullptr)
        return false;
    prepareFunction(*region);
    const auto reduce = findCalls(*region, "__kmpc_reduce_nowait");
    const auto marker = findCalls(*region, "aira_device_reduction");
    if (reduce.size() != 1 || marker.size() != 1 || region->arg_size() > 3)
        return false;
    constexpr unsigned kCombinerArgument = 5;
    carrier.combiner = cast<Function>(reduce.front()->getArgOperand(kCombinerArgument));
    carrier.byUser = any_of(instructions(*carrier.combiner), [](const Instruction& instruction) {
        const auto* call = dyn_cast<CallBase>(&instruction);
        return call != nullptr && call->getCalledOperand()->getName().starts_with(".omp_combiner.");
    });

    IRBuilder<> builder(marker.front());
    Type* pointer = builder.getPtrTy();
    carrier.initialiser =
        moveBody(*region, FunctionType::get(builder.getVoidTy(), {pointer, pointer}, false), "aira.initialiser");
    for (Argument& argument : region->args())
        argument.replaceAllUsesWith(carrier.initialiser->getArg(1));
    builder.CreateMemCpy(carrier.initialiser->getArg(0), Align(8), marker.front()->getArgOperand(3), Align(1),
                         carrier.size);
    BasicBlock* last = marker.front()->getParent();
    changeToUnreachable(marker.front());
    last->getTerminator()->eraseFromParent();
    ReturnInst::Create(builder.getContext(), last);

    return all_of(std::array{carrier.initialiser, carrier.combiner}, [&](Function* function) {
        return inlineCallees(*function, kernel.pipeline) && isSelfContained(*function);
    });
}

} // namespace aira
