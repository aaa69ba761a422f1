#include "device/contraction.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace aira {

using namespace llvm;

namespace {

bool fillsWhole(const MemoryAccess& access, const AllocaInst& array) {
    const auto* length = dyn_cast<ConstantInt>(access.length);
    return isa<MemSetInst>(access.instruction) && access.pointer() == &array && length != nullptr &&
           array.getAllocationSize(array.getDataLayout()) == TypeSize::getFixed(length->getZExtValue());
}

} // namespace

std::set<int> privatesLeftBy(const Loop* loop, Origins& origins) {
    std::set<int> found;
    for (const MemoryAccess& access : memoryAccesses(*loop->getHeader()->getParent())) {
        if (!access.writes || !loop->contains(access.instruction))
            continue;
        for (const auto& [source, place] : origins.of(access.pointer()))
            if (origins[source].kind == Origins::Kind::Private &&
                none_of(origins[source].value->users(), [&](const User* user) {
                    return isa<LifetimeIntrinsic>(user) && loop->contains(cast<Instruction>(user));
                }))
                found.insert(source);
    }
    return found;
}

std::optional<Contraction> Contraction::find(const std::set<Loop*>& loops, ArrayRef<MemoryAccess> accesses,
                                             Origins& origins, Ranges& ranges) {
    std::set<int> sources;
    for (const Loop* loop : loops)
        sources.merge(privatesLeftBy(loop, origins));
    Contraction contraction;
    for (const int source : sources) {
        Array& array = contraction.arrays_.emplace_back(Array{dyn_cast<AllocaInst>(origins[source].value), {}, {}});
        if (array.memory == nullptr || origins.storedPrivates().contains(source))
            return std::nullopt;
        for (const MemoryAccess& access : accesses) {
            if (!origins.of(access.pointer()).contains(source))
                continue;
            array.accesses.push_back(access);
            const auto loop = find_if(loops, [&](const Loop* chosen) { return chosen->contains(access.instruction); });
            if (loop == loops.end() && fillsWhole(access, *array.memory))
                continue;
            if (loop == loops.end() || !isa<LoadInst, StoreInst>(access.instruction) ||
                ranges.baseOf(access.pointer()) != array.memory)
                return std::nullopt;
            Type* type = getLoadStoreType(access.instruction);
            const Polynomial offset = ranges.offsetOf(access.pointer(), {});
            const Polynomial wanted =
                Polynomial::term({ranges.counterOf(*loop, {})}, cast<ConstantInt>(access.length)->getSExtValue());
            if (offset.terms != wanted.terms || !offset.guards.empty() ||
                (array.element != nullptr && array.element != type))
                return std::nullopt;
            array.element = type;
        }
    }
    return contraction;
}

void Contraction::apply() const {
    for (const Array& array : arrays_) {
        IRBuilder<> builder(&array.memory->getFunction()->getEntryBlock().front());
        AllocaInst* scalar = builder.CreateAlloca(array.element);
        scalar->setAlignment(std::max(scalar->getAlign(), array.memory->getAlign()));
        for (const MemoryAccess& access : array.accesses) {
            access.instruction->setOperand(access.operand, scalar);
            if (auto* fill = dyn_cast<MemSetInst>(access.instruction)) {
                fill->setLength(ConstantInt::get(fill->getLength()->getType(),
                                                 scalar->getDataLayout().getTypeStoreSize(array.element)));
                fill->removeParamAttr(0, Attribute::Dereferenceable);
            }
        }
    }
}

} // namespace aira
