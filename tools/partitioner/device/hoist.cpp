#include "device/hoist.hpp"

#include "device/control_flow.hpp"
#include "device/origins.hpp"

#include <llvm/Analysis/AliasAnalysis.h>

namespace aira {

using namespace llvm;

namespace {

constexpr size_t kMaxHoisted = 256;

class Hoister {
public:
    Hoister(Kernel& kernel, Function& body)
        : kernel_(kernel), isKernel_(&body == kernel.body), origins_(kernel, body),
          aliases_(kernel.pipeline.get<AAManager>(body)) {
        for (const MemoryAccess& access : memoryAccesses(body))
            if (access.writes && !isPrivate(access.pointer()))
                writes_.push_back(access);
            else if (auto* load = dyn_cast<LoadInst>(access.instruction); load && load->isSimple())
                loads_.push_back(load);
    }

    std::vector<std::pair<LoadInst*, Expression>> run(size_t values) {
        std::vector<std::pair<LoadInst*, Expression>> found;
        for (LoadInst* load : loads_) {
            Type* type = load->getType();
            const Origins::Places& places = origins_.of(load->getPointerOperand());
            const std::uint64_t size = kernel_.layout().getTypeStoreSize(type);
            if (places.size() != 1 || size > 8 || !has_single_bit(size) ||
                (!type->isIntOrPtrTy() && !type->isFloatingPointTy()))
                continue;
            const auto [source, place] = *places.begin();
            // A pointer that is either this or null has the same places, so the base must really be the root.
            const Value* base = load->getPointerOperand()->stripInBoundsConstantOffsets();
            if (origins_[source].kind == Origins::Kind::Root && place.stride == 0 &&
                (isa<GlobalVariable>(base) || isMarker(base)) && isWorthHoisting(load, source) &&
                (load->hasMetadata(LLVMContext::MD_invariant_load) || isUnchanged(load, source, place.offset, size)))
                found.emplace_back(load, kernel_.expressions.load(origins_[source].pointer, place.offset, size));
        }
        // The launch checks that a variant's groups are those of the kernel, so none may fall in two.
        if (!isKernel_ && (values + found.size() > kMaxHoisted || splitsSource(found)))
            found.clear();
        return found;
    }

private:
    bool splitsSource(ArrayRef<std::pair<LoadInst*, Expression>> found) {
        return any_of(make_first_range(found), [&](LoadInst* load) {
            return any_of(origins_.of(load), [&](const auto& entry) {
                return any_of(origins_[entry.first].loads,
                              [&](const Instruction* other) { return !is_contained(make_first_range(found), other); });
            });
        });
    }

    bool isPrivate(Value* pointer) {
        return !origins_.mayBeOnHost(pointer) && !origins_.mayBe(pointer, Origins::Kind::Unknown);
    }

    /// An element of an array may well be an earlier kernel's result, which the host would have to wait for.
    bool isWorthHoisting(LoadInst* load, int source) {
        if (load->getType()->isPointerTy())
            return true;
        const auto* global = dyn_cast<GlobalVariable>(load->getPointerOperand()->stripInBoundsConstantOffsets());
        if (global != nullptr)
            return !global->getValueType()->isArrayTy() || load->getType()->isIntegerTy();
        const bool indexed = any_of(loads_, [&](LoadInst* other) {
            const auto found = origins_.of(other->getPointerOperand()).find(source);
            return found != origins_.of(other->getPointerOperand()).end() && found->second.stride != 0;
        });
        return !indexed;
    }

    /// Whether no iteration writes what `load` reads.
    bool isUnchanged(LoadInst* load, int source, std::int64_t offset, std::int64_t size) {
        const auto* global = dyn_cast<GlobalVariable>(load->getPointerOperand());
        // Were it written, a load that every iteration makes would be a data race.
        const bool everywhere = !kernel_.plan.sections && runsInEveryIteration(load->getParent(), kernel_.pipeline);
        return all_of(writes_, [&](const MemoryAccess& write) {
            const Origins::Places& places = origins_.of(write.pointer());
            const auto* length = dyn_cast<ConstantInt>(write.length);
            if (const auto same = places.find(source); same != places.end())
                return same->second.stride == 0
                           ? length != nullptr && (same->second.offset >= offset + size ||
                                                   same->second.offset + length->getSExtValue() <= offset)
                           : !isModSet(aliases_.getModRefInfo(write.instruction, MemoryLocation::get(load)));
            const bool intoArray = all_of(places, [](const auto& entry) { return entry.second.stride != 0; });
            return everywhere || (global != nullptr && global->getValueType()->isSingleValueType() && intoArray) ||
                   !isModSet(aliases_.getModRefInfo(write.instruction, MemoryLocation::get(load)));
        });
    }

    Kernel& kernel_;
    bool isKernel_; ///< Else it is a variant.
    Origins origins_;
    AAResults& aliases_;
    std::vector<MemoryAccess> writes_;
    std::vector<LoadInst*> loads_;
};

} // namespace

bool hoistInvariantLoads(Kernel& kernel, Function& body) {
    bool any = false;
    for (bool changed = true; changed; any |= changed) {
        kernel.pipeline.forget();
        std::set<int> values;
        for (const CallInst* marker : findMarkers(body, Marker::Value))
            values.insert(markerNumber(marker, Marker::Value).value_or(0));
        changed = false;
        IRBuilder<> entry(&body.getEntryBlock().front());
        entry.SetInsertPoint(entry.CreateIntrinsic(Intrinsic::donothing, {}, {}));
        for (const auto& [load, expression] : Hoister(kernel, body).run(values.size()))
            if (values.insert(expression); values.size() <= kMaxHoisted) {
                replaceAndErase(load, Kernel::valueOf(entry, expression, load->getType()));
                changed = true;
            }
        kernel.pipeline.run(body, "early-cse");
    }
    return any;
}

} // namespace aira
