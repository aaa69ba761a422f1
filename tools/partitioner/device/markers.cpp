#include "device/markers.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <array>

namespace aira {

using namespace llvm;

namespace {

constexpr StringLiteral kPrefix = "aira.marker.";
constexpr std::array<StringLiteral, 12> kNames{"value.",   "index.", "variable.", "owner.", "in.",   "out.",
                                               "scratch.", "lane.",  "lanes.",    "end.",   "size.", "give_up."};

StringRef calleeOf(const Value* value) {
    const auto* call = dyn_cast<CallInst>(value);
    return call != nullptr && call->getCalledFunction() != nullptr ? call->getCalledFunction()->getName() : "";
}

std::vector<CallInst*> findIf(Function& function, function_ref<bool(const Value*)> test) {
    std::vector<CallInst*> calls;
    for (Instruction& instruction : instructions(function))
        if (test(&instruction))
            calls.push_back(cast<CallInst>(&instruction));
    return calls;
}

} // namespace

CallInst* createMarker(IRBuilderBase& builder, Marker marker, Type* type, std::int64_t number, Value* value) {
    SmallVector<Value*> arguments;
    SmallVector<Type*> types;
    if (value != nullptr) {
        arguments.push_back(value);
        types.push_back(value->getType());
    }
    std::string name = (kPrefix + kNames.at(static_cast<size_t>(marker))).str();
    // The number is in the name, where no pass can turn it into a variable by merging two calls.
    raw_string_ostream(name) << number << '.' << *(value != nullptr ? value->getType() : type);
    Module& module = *builder.GetInsertBlock()->getModule();
    auto* callee = cast<Function>(module.getOrInsertFunction(name, FunctionType::get(type, types, false)).getCallee());
    callee->setDoesNotThrow();
    callee->setWillReturn();
    callee->setNoSync();
    callee->setDoesNotFreeMemory();
    if (type->isVoidTy()) {
        callee->setOnlyAccessesInaccessibleMemory();
    } else {
        callee->setDoesNotAccessMemory();
        callee->setSpeculatable();
    }
    if (marker == Marker::End)
        callee->setCannotDuplicate();
    if (marker == Marker::Variable)
        callee->setReturnDoesNotAlias();
    CallInst* call = builder.CreateCall(callee, arguments);
    if (marker == Marker::Index)
        call->setMetadata(LLVMContext::MD_range,
                          MDBuilder(module.getContext()).createRange(APInt(64, 0), APInt(64, 1ULL << 62)));
    return call;
}

std::optional<int> markerNumber(const Value* value, Marker marker) {
    StringRef name = calleeOf(value);
    int number = 0;
    if (!name.consume_front(kPrefix) || !name.consume_front(kNames.at(static_cast<size_t>(marker))) ||
        name.consumeInteger(10, number))
        return std::nullopt;
    return number;
}

bool isMarker(const Value* value) {
    return calleeOf(value).starts_with(kPrefix);
}

std::vector<CallInst*> findMarkers(Function& function, Marker marker) {
    return findIf(function, [&](const Value* value) { return markerNumber(value, marker).has_value(); });
}

std::vector<CallInst*> findCalls(Function& function, StringRef callee) {
    return findIf(function, [&](const Value* value) { return calleeOf(value) == callee; });
}

void giveUpBefore(Instruction* instruction, Value* condition) {
    BasicBlock* block = instruction->getParent();
    if (condition != nullptr)
        block = SplitBlockAndInsertIfThen(condition, instruction, true,
                                          MDBuilder(block->getContext()).createUnlikelyBranchWeights())
                    ->getParent();
    else
        changeToUnreachable(instruction);
    block->getTerminator()->eraseFromParent();
    IRBuilder<> builder(block);
    createMarker(builder, Marker::GiveUp, builder.getVoidTy());
    builder.CreateRetVoid();
}

Instruction* endOfIteration(Function& body) {
    const auto ends = findMarkers(body, Marker::End);
    return ends.empty() ? nullptr : ends.front();
}

void replaceAndErase(Instruction* instruction, Value* replacement) {
    instruction->replaceAllUsesWith(replacement);
    instruction->eraseFromParent();
}

} // namespace aira
