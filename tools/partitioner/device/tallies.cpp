#include "device/tallies.hpp"

#include "device/origins.hpp"
#include "device/ranges.hpp"
#include "device/support.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace aira {

using namespace llvm;

namespace {

constexpr StringLiteral kTallied = "aira.tallied";
constexpr std::int64_t kLargestArray = 64 << 10;
constexpr std::int32_t kEnoughItems = 4096;

/// As in skeleton.h.
std::optional<int> kindOf(const Instruction* instruction) {
    const auto* update = dyn_cast<AtomicRMWInst>(instruction);
    if (update == nullptr || !update->use_empty() || update->getOrdering() != AtomicOrdering::Monotonic)
        return std::nullopt;
    const bool real = update->getOperation() == AtomicRMWInst::FAdd;
    const unsigned bits = update->getType()->getScalarSizeInBits();
    if ((!real && update->getOperation() != AtomicRMWInst::Add) || (bits != 32 && bits != 64))
        return std::nullopt;
    return (real ? 2 : 0) + (bits == 64 ? 1 : 0);
}

} // namespace

std::optional<Variant> tally(Kernel& kernel, const Variant& from) {
    const std::vector<MemoryAccess> accesses = memoryAccesses(*from.body);
    if (kernel.followsLists || none_of(accesses, [](const MemoryAccess& a) { return kindOf(a.instruction); }))
        return std::nullopt;
    Expressions& e = kernel.expressions;
    kernel.pipeline.forget();
    Origins origins(kernel, *from.body);
    Ranges ranges(kernel, *from.body, from.counts);
    Variant variant = from;
    std::vector<Instruction*> chosen;
    for (const MemoryAccess& access : accesses) {
        const auto kind = kindOf(access.instruction);
        const Value* base = kind ? ranges.baseOf(access.pointer()) : nullptr;
        if (base == nullptr || origins.mayBe(access.pointer(), Origins::Kind::Private) ||
            (!chosen.empty() && kindOf(chosen.front()) != kind) || any_of(accesses, [&](const MemoryAccess& other) {
                return origins.groupOf(other.pointer()) == origins.groupOf(access.pointer()) &&
                       kindOf(other.instruction) != kind;
            }))
            continue;
        // Neighbouring threads that add to different places do not queue.
        if (!ranges.offsetOf(access.pointer(), {}).factor(ranges.indexAtom(from.fastest)).first.terms.empty())
            continue;
        if (const auto pointer = markerNumber(base, Marker::Value)) {
            const Expression small = e.atMost(e.objectEnd(*pointer), e.plus(*pointer, kLargestArray));
            variant.condition = e.both(variant.condition, e.orElse(small, e.constant(1)));
        }
        chosen.push_back(access.instruction);
    }
    if (chosen.empty())
        return std::nullopt;
    ValueToValueMapTy copies;
    variant.body = CloneFunction(from.body, copies);
    variant.tallies = true;
    variant.enoughItems = kEnoughItems;
    for (Instruction* update : chosen)
        cast<Instruction>(copies[update])->setMetadata(kTallied, MDNode::get(update->getContext(), {}));
    return variant;
}

std::optional<int> lowerTallies(Function& item) {
    std::optional<int> kind;
    for (Instruction& update : make_early_inc_range(instructions(item))) {
        if (update.getMetadata(kTallied) == nullptr)
            continue;
        kind = kindOf(&update);
        IRBuilder<> builder(&update);
        Value* bits =
            builder.CreateBitCast(update.getOperand(1), builder.getIntNTy(update.getType()->getScalarSizeInBits()));
        callLibrary(
            builder, "aira_tally", builder.getVoidTy(),
            {builder.getInt32(kind.value_or(0)), update.getOperand(0), builder.CreateZExt(bits, builder.getInt64Ty())});
        update.eraseFromParent();
    }
    return kind;
}

} // namespace aira
