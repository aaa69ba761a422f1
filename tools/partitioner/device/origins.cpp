#include "device/origins.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include <numeric>

namespace aira {

using namespace llvm;

namespace {

constexpr int kUnknownSource = 0;

/// Optimised code also moves pointers about as integers.
bool mayHoldPointer(const Value* value) {
    return value->getType()->isPointerTy() || value->getType()->isIntegerTy(64);
}

Origins::Place normalised(std::int64_t offset, std::int64_t stride) {
    return {stride == 0 ? offset : (offset % stride + stride) % stride, stride};
}

bool merge(Origins::Places& into, const Origins::Places& from) {
    bool changed = false;
    for (const auto& [source, place] : from) {
        const auto [known, added] = into.try_emplace(source, place);
        const Origins::Place joined = normalised(
            place.offset, std::gcd(std::gcd(place.stride, known->second.stride), place.offset - known->second.offset));
        changed |= std::exchange(known->second, joined) != joined || added;
    }
    return changed;
}

Origins::Places moved(Origins::Places places, std::int64_t offset, std::int64_t stride) {
    for (auto& [source, place] : places)
        place = normalised(place.offset + offset, std::gcd(place.stride, stride));
    return places;
}

} // namespace

std::vector<MemoryAccess> memoryAccesses(Function& function) {
    const DataLayout& layout = function.getParent()->getDataLayout();
    const auto sizeOf = [&](Type* type) {
        return ConstantInt::get(Type::getInt64Ty(type->getContext()), layout.getTypeStoreSize(type));
    };
    std::vector<MemoryAccess> accesses;
    for (Instruction& instruction : instructions(function)) {
        if (isa<LoadInst>(instruction)) {
            accesses.push_back({&instruction, 0, sizeOf(instruction.getType()), true, false});
        } else if (isa<StoreInst>(instruction)) {
            accesses.push_back({&instruction, 1, sizeOf(instruction.getOperand(0)->getType()), false, true});
        } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
            accesses.push_back({&instruction, 0, sizeOf(instruction.getOperand(1)->getType()), true, true});
        } else if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
            if (isa<MemTransferInst>(block))
                accesses.push_back({block, 1, block->getLength(), true, false});
            accesses.push_back({block, 0, block->getLength(), false, true});
        }
    }
    return accesses;
}

Origins::Origins(Kernel& kernel, Function& function) : kernel_(kernel), sources_(1) {
    const ReversePostOrderTraversal<Function*> order(&function);
    for (BasicBlock* block : order)
        for (Instruction& instruction : *block)
            places_[&instruction];
    for (bool changed = true; changed;) {
        changed = false;
        for (BasicBlock* block : order)
            for (Instruction& instruction : *block)
                changed |= update(instruction);
    }
    const std::vector<MemoryAccess> accesses = memoryAccesses(function);
    for (const MemoryAccess& access : accesses)
        for (const auto& [source, place] : of(access.pointer())) {
            groups_.grow(sources_.size());
            groups_.join(source, of(access.pointer()).begin()->first);
        }
    groups_.grow(sources_.size());
}

int Origins::sourceOf(Value* value, Kind kind, Expression pointer) {
    const auto [entry, added] = known_.try_emplace({value, -1, pointer, 0}, static_cast<int>(sources_.size()));
    if (added) {
        Source& source = sources_.emplace_back();
        source.kind = kind;
        source.value = value;
        source.pointer = pointer;
    }
    return entry->second;
}

int Origins::loadedFrom(int parent, Place place, Instruction* load) {
    for (int ancestor = parent; ancestor >= 0; ancestor = sources_[ancestor].parent)
        if (sources_[ancestor].deep || sources_[ancestor].loads.contains(load)) {
            sources_[ancestor].deep = true;
            return ancestor;
        }
    if (place.stride % 8 != 0) // pointers are aligned, whatever the arithmetic shows
        place = {0, 8};
    const auto [entry, added] =
        known_.try_emplace({nullptr, parent, place.offset, place.stride}, static_cast<int>(sources_.size()));
    if (added)
        sources_.push_back({Kind::Loaded, nullptr, kUnknown, parent, place.offset, place.stride, {}, false});
    sources_[entry->second].loads.insert(load);
    return entry->second;
}

Origins::Places Origins::contentsAt(const Places& addresses, Instruction* load) {
    Places result;
    for (const auto& [source, place] : addresses)
        if (sources_[source].onHost())
            merge(result, {{loadedFrom(source, place, load), {}}});
        else if (sources_[source].kind == Kind::Private)
            merge(result, contents_[source]);
        else
            result[kUnknownSource];
    return result;
}

Origins::Places Origins::compute(Value* value) {
    if (auto* global = dyn_cast<GlobalVariable>(value))
        return {{global->isDeclarationForLinker() ? sourceOf(nullptr, Kind::Root, kernel_.addressOf(*global))
                                                  : sourceOf(global, Kind::Constant),
                 {}}};
    if (const auto expression = markerNumber(value, Marker::Value))
        return {{sourceOf(nullptr, Kind::Root, *expression), {}}};
    if (isa<AllocaInst>(value) || markerNumber(value, Marker::Scratch))
        return {{sourceOf(value, Kind::Private), {}}};
    if (isa<ConstantData>(value))
        return {};
    if (auto* load = dyn_cast<LoadInst>(value))
        return contentsAt(of(load->getPointerOperand()), load);
    if (auto* element = dyn_cast<GEPOperator>(value)) {
        MapVector<Value*, APInt> scales;
        APInt offset(64, 0);
        std::int64_t stride = element->collectOffset(kernel_.layout(), 64, scales, offset) ? 0 : 1;
        for (const auto& [index, scale] : scales)
            stride = std::gcd(stride, scale.getSExtValue() << std::min(
                                          computeKnownBits(index, kernel_.layout()).countMinTrailingZeros(), 3U));
        return moved(of(element->getPointerOperand()), offset.getSExtValue(), stride);
    }
    const unsigned opcode = Operator::getOpcode(value);
    if (!is_contained({Instruction::PHI, Instruction::Select}, opcode) && opcode != Instruction::Freeze &&
        !is_contained({Instruction::PtrToInt, Instruction::IntToPtr}, opcode))
        return {{kUnknownSource, {}}};
    Places result;
    for (Value* operand : drop_begin(cast<User>(value)->operand_values(), opcode == Instruction::Select ? 1 : 0))
        merge(result, mayHoldPointer(operand) ? of(operand) : Places{{kUnknownSource, {}}});
    return result;
}

bool Origins::store(Value* address, const Places& values) {
    bool changed = false;
    for (const auto& [source, place] : Places(of(address)))
        if (sources_[source].kind == Kind::Private)
            changed |= merge(contents_[source], moved(values, 0, 1));
    return changed;
}

bool Origins::update(Instruction& instruction) {
    if (auto* write = dyn_cast<StoreInst>(&instruction); write && mayHoldPointer(write->getValueOperand())) {
        Places values = of(write->getValueOperand());
        if (!write->getValueOperand()->getType()->isPointerTy())
            values.erase(kUnknownSource);
        return store(write->getPointerOperand(), values);
    }
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction); copy && mayBe(copy->getRawDest(), Kind::Private)) {
        Places from = moved(of(copy->getRawSource()), 0, 8);
        std::erase_if(from, [&](const auto& entry) {
            return sources_[entry.first].kind == Kind::Constant &&
                   !cast<GlobalVariable>(sources_[entry.first].value)->getInitializer()->needsRelocation();
        });
        return store(copy->getRawDest(), contentsAt(from, copy));
    }
    return mayHoldPointer(&instruction) && merge(places_[&instruction], compute(&instruction));
}

const Origins::Places& Origins::of(Value* pointer) {
    if (const auto found = places_.find(pointer); found != places_.end())
        return found->second;
    return places_[pointer] = isa<PHINode>(pointer) ? Places() : compute(pointer);
}

bool Origins::mayBe(Value* pointer, Kind kind) {
    return any_of(of(pointer), [&](const auto& entry) { return sources_[entry.first].kind == kind; });
}

Expression Origins::rootOf(int source) const {
    while (sources_[source].parent >= 0)
        source = sources_[source].parent;
    return sources_[source].pointer;
}

std::string Origins::nameOf(int source) const {
    const Source& found = sources_[source];
    if (found.kind != Kind::Loaded)
        return found.kind == Kind::Root ? kernel_.describe(found.pointer) : "a private array";
    return nameOf(found.parent) + (found.stride != 0 ? "[]" : "") +
           (found.offset != 0 ? ".+" + std::to_string(found.offset) : "");
}

std::set<int> Origins::storedPrivates() const {
    std::set<int> stored;
    for (const auto& [holder, places] : contents_)
        for (const auto& [source, place] : places)
            if (!sources_[source].onHost() && source != kUnknownSource)
                stored.insert(source);
    return stored;
}

} // namespace aira
