#include "device/footprint.hpp"

#include "device/chunks.hpp"
#include "device/control_flow.hpp"
#include "device/filling.hpp"
#include "device/origins.hpp"
#include "device/ranges.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace aira {

using namespace llvm;

namespace {

using Kind = Origins::Kind;

class Describer {
public:
    explicit Describer(Kernel& kernel)
        : kernel_(kernel), origins_(kernel, *kernel.body),
          ranges_(kernel, *kernel.body, chunkCounts(kernel, kernel.counts), chunkStart(kernel)),
          accesses_(memoryAccesses(*kernel.body)) {}

    Verdict run() {
        for (const MemoryAccess& access : accesses_) {
            if (origins_.mayBe(access.pointer(), Kind::Unknown))
                return kernel_.obstacle(Cause::PointerOrigin,
                                        "that was made from an integer or kept in a constant table",
                                        access.instruction);
            for (const auto& [source, place] : origins_.of(access.pointer()))
                if (origins_[source].onHost()) {
                    uses_[source].push_back(access);
                    for (int ancestor = source; ancestor >= 0; ancestor = origins_[ancestor].parent)
                        uses_[ancestor];
                }
        }
        if (Verdict verdict = checkAddresses())
            return verdict;
        if (Verdict verdict = checkRaces())
            return verdict;
        for (const auto& [source, accesses] : uses_)
            describe(source);
        return std::nullopt;
    }

private:
    bool isDeviceAddress(Value* value) {
        return origins_.mayBe(value, Kind::Private) || origins_.mayBe(value, Kind::Constant);
    }

    Verdict checkStoredPointers(const MemoryAccess& write) {
        Value* value = isa<MemIntrinsic>(write.instruction)
                           ? nullptr
                           : write.instruction->getOperand(isa<StoreInst>(write.instruction) ? 0 : 1);
        const bool pointer = value != nullptr && (value->getType()->isPointerTy() || isa<PtrToIntOperator>(value));
        if (pointer && (origins_.mayBe(value, Kind::Constant) ||
                        (origins_.mayBe(value, Kind::Private) && origins_.mayBeOnHost(write.pointer()))))
            return kernel_.obstacle(Cause::PointerEscape, "a local variable or a constant", write.instruction);
        if ((!pointer && !isa<MemTransferInst>(write.instruction)) || !origins_.mayBeOnHost(write.pointer()))
            return std::nullopt;
        // The launch finds the pointers that a table holds beforehand. Those that the kernel adds must be among them.
        for (const auto& [source, accesses] : uses_) {
            if (origins_[source].kind != Kind::Loaded)
                continue;
            kernel_.needsDisjoint |= pointer;
            const bool moved =
                pointer && all_of(origins_.of(value), [&](const auto& entry) { return entry.first == source; });
            if (origins_.of(write.pointer()).contains(origins_[source].parent) && !moved)
                return kernel_.obstacle(Cause::PointerOrigin, "that the loop itself may have stored",
                                        write.instruction);
        }
        return std::nullopt;
    }

    Verdict checkAddresses() {
        for (const MemoryAccess& access : accesses_)
            if (Verdict verdict = access.writes ? checkStoredPointers(access) : Verdict())
                return verdict;
        for (Instruction& instruction : instructions(*kernel_.body)) {
            if (!isa<ICmpInst>(instruction) || !instruction.getOperand(0)->getType()->isPointerTy())
                continue;
            for (const unsigned side : {0U, 1U})
                if (origins_.mayBe(instruction.getOperand(side), Kind::Constant) &&
                    !isDeviceAddress(instruction.getOperand(1 - side)) &&
                    origins_.mayBeOnHost(instruction.getOperand(1 - side)))
                    return kernel_.obstacle(Cause::PointerEscape, "a constant", &instruction);
        }
        return std::nullopt;
    }

    /// A place that every iteration writes and reads is a temporary that the author forgot to make private. The host
    /// compiler may hide that in a register; thousands of device threads would not.
    Verdict checkRaces() {
        for (const auto& [source, accesses] : uses_) {
            if (kernel_.plan.sections || origins_[source].kind != Kind::Root)
                continue;
            std::vector<Instruction*> writes;
            bool reads = false;
            for (const MemoryAccess& access : accesses) {
                if (access.instruction->isAtomic() || !isExact(access, source) ||
                    ranges_.dependsOnIteration(ranges_.offsetOf(access.pointer(), {})))
                    continue;
                reads |= access.reads;
                if (access.writes && runsInEveryIteration(access.instruction->getParent(), kernel_.pipeline))
                    writes.push_back(access.instruction);
            }
            if (reads && !writes.empty())
                return kernel_.obstacle(Cause::Race, origins_.nameOf(source), writes.front());
        }
        return std::nullopt;
    }

    /// Whether the access's offset counts from the source's own pointer.
    bool isExact(const MemoryAccess& access, int source) {
        Value* base = ranges_.baseOf(access.pointer());
        return base != nullptr && !origins_[source].deep && origins_.of(base).size() == 1 &&
               (isa<GlobalVariable>(base) || isMarker(base) ||
                (isa<LoadInst>(base) && origins_[source].loads.contains(cast<LoadInst>(base))));
    }

    void setRange(aira_access& record, ArrayRef<MemoryAccess> accesses, int source) {
        // Accesses that differ by a constant, as a stencil's do, need one pair of bounds between them.
        struct Shape {
            std::set<Expression> guards;
            std::int64_t least = INT64_MAX;
            std::int64_t most = INT64_MIN;
        };
        std::map<std::map<Monomial, std::int64_t>, Shape> shapes;
        record.begin = record.end = kUnknown;
        for (const MemoryAccess& access : accesses) {
            if (!isExact(access, source))
                return;
            const Polynomial offset = ranges_.offsetOf(access.pointer(), {});
            for (Polynomial end : {offset, offset + ranges_.valueOf(access.length, {})}) {
                const std::int64_t constant = end.constantTerm();
                end.terms.erase(Monomial());
                Shape& shape = shapes[end.terms];
                shape.guards.insert(end.guards.begin(), end.guards.end());
                shape.least = std::min(shape.least, constant);
                shape.most = std::max(shape.most, constant);
            }
        }
        Expressions& e = kernel_.expressions;
        for (const auto& [index, entry] : enumerate(shapes)) {
            const Polynomial shape{entry.first, entry.second.guards};
            const Expression begin = e.plus(ranges_.lower(shape), entry.second.least);
            const Expression end = e.plus(ranges_.upper(shape), entry.second.most);
            record.begin = index == 0 ? begin : e.min(record.begin, begin);
            record.end = index == 0 ? end : e.max(record.end, end);
        }
        if (record.begin == kUnknown || record.end == kUnknown)
            record.begin = record.end = kUnknown;
    }

    /// The range is known only if every access counts from the source's pointer, and holds whatever they fill.
    Expression fills(const aira_access& record, ArrayRef<MemoryAccess> writes) {
        constexpr size_t kMostStores = 4;
        if (record.flags != AIRA_ACCESS_WRITE || record.through != AIRA_NONE || record.begin == kUnknown ||
            writes.size() > kMostStores || !findMarkers(*kernel_.body, Marker::GiveUp).empty())
            return kUnknown;
        Expressions& e = kernel_.expressions;
        Expression any = kUnknown;
        for (const MemoryAccess& write : writes) {
            if (auto* store = dyn_cast<StoreInst>(write.instruction))
                any = e.either(any,
                               e.atMost(e.subtract(record.end, record.begin),
                                        bytesFilled(kernel_, ranges_, *store, chunkCounts(kernel_, kernel_.counts))));
        }
        return any;
    }

    std::int32_t add(int source, std::int32_t flags, ArrayRef<MemoryAccess> accesses) {
        aira_access record{};
        record.flags = flags;
        record.pointer = origins_[source].pointer;
        record.through = origins_[source].kind == Kind::Loaded ? tables_.at(source) : AIRA_NONE;
        record.group = origins_.groupOf(source);
        setRange(record, accesses, source);
        record.fills = fills(record, accesses);
        std::set<std::int32_t> elements;
        for (const MemoryAccess& access : accesses)
            if (access.writes && !isa<MemIntrinsic>(access.instruction))
                elements.insert(
                    elementCode(access.instruction->getOperand(isa<StoreInst>(access.instruction) ? 0 : 1)->getType(),
                                kernel_.layout()));
        record.element = elements.size() == 1 ? *elements.begin() : 0;
        kernel_.image.accesses.push_back({record, origins_.nameOf(source)});
        return static_cast<std::int32_t>(kernel_.image.accesses.size() - 1);
    }

    void describe(int source) {
        std::vector<MemoryAccess> reads;
        std::vector<MemoryAccess> writes;
        for (const MemoryAccess& access : uses_.at(source))
            (access.writes ? writes : reads).push_back(access);
        const bool updates = any_of(writes, [](const MemoryAccess& access) { return access.reads; });
        if (origins_[source].deep) {
            // A list's nodes may be anywhere, in other groups too.
            kernel_.followsLists = true;
            add(source, AIRA_ACCESS_DEEP | AIRA_ACCESS_READ | (writes.empty() ? 0 : AIRA_ACCESS_WRITE),
                uses_.at(source));
        } else {
            if (!writes.empty())
                add(source, AIRA_ACCESS_WRITE | (updates ? AIRA_ACCESS_READ : 0), writes);
            if (!reads.empty())
                add(source, AIRA_ACCESS_READ, reads);
        }
        for (const auto& [child, accesses] : uses_) {
            if (origins_[child].parent != source)
                continue;
            std::vector<MemoryAccess> loads = reads;
            llvm::erase_if(
                loads, [&](const MemoryAccess& access) { return !origins_[child].loads.contains(access.instruction); });
            tables_[child] = add(source, AIRA_ACCESS_READ | AIRA_ACCESS_POINTERS, loads);
            kernel_.image.accesses.back().record.offset = origins_[child].offset;
            kernel_.image.accesses.back().record.stride = origins_[child].stride;
            // Whatever hangs off a list is reached by following every word of it.
            if (origins_[source].deep)
                kernel_.image.accesses.back().record.flags |=
                    AIRA_ACCESS_DEEP |
                    (any_of(accesses_, [&](const MemoryAccess& a) { return a.writes && hangsOff(a, source); })
                         ? AIRA_ACCESS_WRITE
                         : 0);
        }
    }

    bool hangsOff(const MemoryAccess& access, int list) {
        return any_of(origins_.of(access.pointer()), [&](const auto& entry) {
            int source = entry.first;
            while (source >= 0 && source != list)
                source = origins_[source].parent;
            return source == list;
        });
    }

    Kernel& kernel_;
    Origins origins_;
    Ranges ranges_;
    std::vector<MemoryAccess> accesses_;
    std::map<int, std::vector<MemoryAccess>> uses_; ///< By source; parents come before their children.
    std::map<int, std::int32_t> tables_;            ///< The record that loads each source's pointers.
};

} // namespace

Verdict describeFootprint(Kernel& kernel) {
    kernel.pipeline.forget();
    return Describer(kernel).run();
}

std::int32_t elementCode(Type* type, const DataLayout& layout) {
    const auto size = static_cast<std::int32_t>(layout.getTypeStoreSize(type->getScalarType()));
    return type->isFPOrFPVectorTy() ? -size : size;
}

} // namespace aira
