#include "device/kernel.hpp"

#include "device/pack_unit.hpp"

#include <llvm/IR/DebugInfoMetadata.h>

namespace aira {

using namespace llvm;

namespace {

bool isSystemFile(StringRef file) {
    return file.starts_with("/usr/") && file.contains("/include/");
}

} // namespace

Obstacle Kernel::obstacle(Cause cause, std::string subject, const Instruction* instruction) const {
    Obstacle found{cause, std::move(subject), plan.where, {}};
    const DILocation* place = instruction != nullptr ? instruction->getDebugLoc().get() : nullptr;
    while (place != nullptr && place->getInlinedAt() != nullptr && isSystemFile(place->getFilename()))
        place = place->getInlinedAt();
    if (place == nullptr || place->getLine() == 0)
        return found;
    found.where = {place->getFilename().str(), place->getLine(), place->getColumn()};
    for (; place->getInlinedAt() != nullptr; place = place->getInlinedAt())
        found.through.insert(found.through.begin(), place->getScope()->getSubprogram()->getName().str());
    return found;
}

Expression Kernel::addressOf(const GlobalVariable& global) {
    const auto index = llvm::find(image.globals, global.getName()) - image.globals.begin();
    if (index == std::ssize(image.globals))
        image.globals.push_back(global.getName().str());
    return expressions.leaf(AIRA_OP_GLOBAL, index);
}

Value* Kernel::order(IRBuilderBase& builder) const {
    Type* type = builder.getInt64Ty();
    Value* result = createMarker(builder, Marker::Index, type, 0);
    for (unsigned level = 1; level < plan.countSlots.size(); ++level)
        result = builder.CreateAdd(builder.CreateMul(result, valueOf(builder, counts[level], type)),
                                   createMarker(builder, Marker::Index, type, level));
    return result;
}

unsigned Kernel::reserveState(std::uint64_t size) {
    return std::exchange(stateBytes, stateBytes + alignTo(size, 8));
}

std::string Kernel::describe(Expression pointer) const {
    const aira_expression& node = expressions[pointer];
    switch (node.op) {
    case AIRA_OP_GLOBAL:
        return displayName(image.globals[node.value]);
    case AIRA_OP_SLOT_ADDRESS:
        return plan.captures[node.value].name;
    case AIRA_OP_SLOT_VALUE:
        return plan.captures[node.value].name + (node.a == 0 ? "" : ".+" + std::to_string(node.a));
    case AIRA_OP_LOAD:
        return describe(node.a);
    case AIRA_OP_ADD:
        return describe(node.a) + ".+" + std::to_string(expressions.constantValue(node.b).value_or(0));
    default:
        return "memory";
    }
}

} // namespace aira
