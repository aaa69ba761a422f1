#include "device/coalescing.hpp"

#include <cmath>

namespace aira {

using namespace llvm;

namespace {

constexpr std::int64_t kNearBytes = 64;

} // namespace

bool isComputedFrom(Value* value, function_ref<bool(const Value*)> test) {
    SmallSetVector<Value*, 32> operands;
    operands.insert(value);
    for (size_t next = 0; next < operands.size(); ++next) {
        if (test(operands[next]))
            return true;
        if (auto* instruction = dyn_cast<Instruction>(operands[next]))
            operands.insert(instruction->value_op_begin(), instruction->value_op_end());
    }
    return false;
}

bool isScattered(const MemoryAccess& access, unsigned atom, const Loop* loop, Origins& origins, Ranges& ranges) {
    if (!origins.mayBeOnHost(access.pointer()))
        return false;
    const auto varies = [&](const Value* value) {
        if (loop != nullptr)
            return isa<PHINode>(value) && cast<PHINode>(value)->getParent() == loop->getHeader();
        const auto dimension = markerNumber(value, Marker::Index);
        return dimension && ranges.indexAtom(*dimension) == atom;
    };
    const auto isIndirect = [&](const Value* value) {
        return isa<LoadInst>(value) && isComputedFrom(cast<LoadInst>(value)->getOperand(0), varies);
    };
    const Polynomial stride = ranges.offsetOf(access.pointer(), {}).factor(atom).first;
    return !stride.isConstant() || std::abs(stride.constantTerm()) > kNearBytes ||
           isComputedFrom(access.pointer(), isIndirect);
}

double staticWeight(const Instruction* instruction, const LoopInfo& loops) {
    constexpr double kTrips = 32;
    return std::pow(kTrips, loops.getLoopDepth(instruction->getParent()));
}

} // namespace aira
