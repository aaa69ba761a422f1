#include "device/thread_memory.hpp"

#include "device/control_flow.hpp"

#include "device/folds.hpp"
#include "device/inline.hpp"
#include "device/origins.hpp"
#include "device/ranges.hpp"
#include "device/support.hpp"
#include "device/update.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace aira {

using namespace llvm;

namespace {

constexpr unsigned kWrittenBytes = 48; // struct aira_written in support.c

/// The accesses to one group of sources that a thread has to itself.
struct ThreadMemory {
    std::vector<MemoryAccess> accesses;
    const Capture* owner = nullptr; ///< Null for shared memory that is indexed by the thread's number.
    std::string name;
    std::vector<Value*> bases;   ///< Of each access; empty unless all are sure to be equal.
    Expression begin = kUnknown; ///< From the base: the bytes that a private copy must cover.
    Expression end = kUnknown;
    bool isPrivate = false; ///< On the device already, and only in need of checking.
};

class Lowering {
public:
    explicit Lowering(Kernel& kernel) : kernel_(kernel), body_(*kernel.body) {}

    Verdict run() {
        std::vector<ThreadMemory> memories;
        if (Verdict verdict = find(memories))
            return verdict;
        for (ThreadMemory& memory : memories)
            if (Verdict verdict = lower(memory))
                return verdict;
        for (CallInst* owner : findMarkers(body_, Marker::Owner)) {
            IRBuilder<> builder(owner);
            replaceAndErase(owner, builder.CreateTrunc(callSchedule(builder, "aira_owner"), owner->getType()));
        }
        inlineCallees(body_, kernel_.pipeline);
        return std::nullopt;
    }

private:
    Value* callSchedule(IRBuilderBase& builder, StringRef name) {
        Expressions& e = kernel_.expressions;
        Type* type = builder.getInt64Ty();
        const auto chunk = kernel_.plan.chunkSlot;
        return callLibrary(builder, name, type,
                           {kernel_.order(builder), Kernel::valueOf(builder, e.leaf(AIRA_OP_ITERATIONS), type),
                            Kernel::valueOf(builder, e.leaf(AIRA_OP_TEAM), type),
                            chunk ? Kernel::valueOf(builder, e.slotValue(*chunk, 0, 8), type) : builder.getInt64(0)});
    }

    /// The capture through which thread 0's own memory is reached at `root`.
    [[nodiscard]] const Capture* ownerOf(Expression root) const {
        const auto slot = kernel_.expressions.slotOf(root);
        if (!slot)
            return nullptr;
        const Capture& capture = kernel_.plan.captures[*slot];
        const bool itself = kernel_.expressions[root].op == AIRA_OP_SLOT_ADDRESS;
        return capture.ownsMemory || capture.elementwise || (itself && kernel_.owned.contains(*slot)) ? &capture
                                                                                                      : nullptr;
    }

    /// What depends on the thread's number. Values in memory that the kernel writes are the iteration's own.
    Verdict followThreadNumber(Origins& origins, const std::set<int>& written, const std::set<int>& read,
                               Taint& taint) {
        const auto owners = findMarkers(body_, Marker::Owner);
        taint = spreadTaint(std::vector<Value*>(owners.begin(), owners.end()), body_, kernel_.pipeline,
                            [&](const Instruction& i) {
                                const auto* load = dyn_cast<LoadInst>(&i);
                                return i.isTerminator() ||
                                       (load != nullptr && (load->getType()->isFloatingPointTy() ||
                                                            written.contains(origins.groupOf(load->getOperand(0)))));
                            });
        for (Value* value : taint.values) {
            auto* store = dyn_cast<StoreInst>(value);
            const bool steers =
                any_of(value->users(), [](const User* user) { return cast<Instruction>(user)->isTerminator(); });
            if (steers || (store != nullptr && taint.values.contains(store->getValueOperand()) &&
                           read.contains(origins.groupOf(store->getPointerOperand()))))
                return kernel_.obstacle(Cause::ThreadNumber, "what an iteration does depends on omp_get_thread_num()",
                                        cast<Instruction>(value));
        }
        return std::nullopt;
    }

    Verdict find(std::vector<ThreadMemory>& memories) {
        kernel_.pipeline.forget();
        Origins origins(kernel_, body_);
        std::map<int, ThreadMemory> groups;
        std::set<int> written;
        std::set<int> read;
        for (const MemoryAccess& access : memoryAccesses(body_)) {
            const int group = origins.groupOf(access.pointer());
            groups[group].accesses.push_back(access);
            if (access.writes)
                written.insert(group);
            if (access.reads)
                read.insert(group);
        }
        Taint taint;
        if (Verdict verdict = followThreadNumber(origins, written, read, taint))
            return verdict;

        Ranges ranges(kernel_, body_, kernel_.counts);
        for (auto& [group, memory] : groups) {
            for (const MemoryAccess& access : memory.accesses)
                for (const auto& [source, place] : origins.of(access.pointer())) {
                    memory.owner = memory.owner != nullptr ? memory.owner : ownerOf(origins.rootOf(source));
                    memory.isPrivate |= origins[source].kind == Origins::Kind::Private &&
                                        is_contained(kernel_.checkedArrays, origins[source].value);
                    memory.name = origins[source].value != nullptr ? origins[source].value->getName().str()
                                                                   : origins.nameOf(source);
                }
            const auto isIndexed = [&](const MemoryAccess& a) {
                return taint.values.contains(a.pointer()) && origins.mayBeOnHost(a.pointer());
            };
            const Instruction* first = memory.accesses.front().instruction;
            if (!written.contains(group)) {
                if (memory.owner != nullptr && memory.owner->sharing == Sharing::ThreadPrivate && !isHolder(memory))
                    return kernel_.obstacle(Cause::ThreadLocal, memory.owner->name, first);
                continue;
            }
            if (memory.owner == nullptr && !memory.isPrivate && none_of(memory.accesses, isIndexed))
                continue;
            if (memory.owner == nullptr && !memory.isPrivate && !all_of(memory.accesses, isIndexed))
                return kernel_.obstacle(Cause::ThreadNumber,
                                        "it reaches '" + memory.name + "' both by thread number and otherwise", first);
            measure(memory, origins, ranges);
            memories.push_back(std::move(memory));
        }
        return checkOwnedValues();
    }

    /// Whether the accesses only fetch the pointers to a thread's memory, as from a std::vector.
    static bool isHolder(const ThreadMemory& memory) {
        return all_of(memory.accesses, [](const MemoryAccess& a) { return a.instruction->getType()->isPointerTy(); });
    }

    /// Nothing says that thread 0's buffer is as long as the others', so no number may come from its pointers.
    Verdict checkOwnedValues() {
        for (CallInst* marker : findMarkers(body_, Marker::Value)) {
            const Capture* owner = ownerOf(markerNumber(marker, Marker::Value).value_or(kUnknown));
            if (owner != nullptr && owner->sharing == Sharing::ThreadPrivate && !marker->use_empty() &&
                (!marker->getType()->isPointerTy() || any_of(marker->users(), IsaPred<PtrToIntInst>)))
                return kernel_.obstacle(Cause::ThreadLocal, owner->name, cast<Instruction>(marker->user_back()));
        }
        return std::nullopt;
    }

    void measure(ThreadMemory& memory, Origins& origins, Ranges& ranges) {
        Expressions& e = kernel_.expressions;
        for (const auto& [index, access] : enumerate(memory.accesses)) {
            memory.bases.push_back(ranges.baseOf(access.pointer()));
            const Polynomial offset = ranges.offsetOf(access.pointer(), {});
            const Expression end = ranges.upper(offset + ranges.valueOf(access.length, {}));
            memory.begin = index == 0 ? ranges.lower(offset) : e.min(memory.begin, ranges.lower(offset));
            memory.end = index == 0 ? end : e.max(memory.end, end);
        }
        memory.begin = e.times(e.divide(e.plus(e.orElse(memory.begin, e.constant(0)), -15), e.constant(16)), 16);
        ScalarEvolution& evolution = kernel_.pipeline.get<ScalarEvolutionAnalysis>(body_);
        const auto identity = [&](Value* base) {
            auto* load = dyn_cast_or_null<LoadInst>(base);
            return base == nullptr ? nullptr : evolution.getSCEV(load != nullptr ? load->getPointerOperand() : base);
        };
        Value* base = memory.bases.front();
        if (base == nullptr || !all_equal(map_range(memory.bases, identity)))
            memory.bases.clear();
        if (memory.bases.empty() || origins.of(base).size() != 1)
            return;
        const Expression root = origins[origins.of(base).begin()->first].pointer;
        if (root == kUnknown)
            return;
        const bool itself = e[root].op == AIRA_OP_SLOT_ADDRESS && kernel_.sizes[e[root].value] != 0;
        const Expression rest = itself ? e.constant(static_cast<std::int64_t>(kernel_.sizes[e[root].value]))
                                       : e.subtract(e.objectEnd(root), root);
        memory.end = e.orElse(e.min(memory.end, e.orElse(rest, memory.end)), rest);
    }

    /// Makes the updates atomic, if there is nothing but updates by one operation.
    static bool accumulate(const ThreadMemory& memory) {
        const StringRef declared = memory.owner != nullptr ? StringRef(memory.owner->reduction) : "";
        std::vector<Update> updates;
        std::set<const Value*> flags;
        size_t loads = 0;
        for (const MemoryAccess& access : memory.accesses) {
            auto* store = dyn_cast<StoreInst>(access.instruction);
            if (store == nullptr)
                loads += !isa<AtomicRMWInst>(access.instruction) || !access.instruction->use_empty() ? 1 : 0;
            else if (const auto update = Update::match(store))
                updates.push_back(*update);
            else
                flags.insert(store->getValueOperand());
        }
        // Setting a flag is as good as an update where nothing else touches the memory.
        if (!flags.empty())
            return loads == 0 && flags.size() == 1 && isa<Constant>(*flags.begin()) &&
                   !is_contained({"+", "-", "*", "^"}, declared);
        if (loads != updates.size() || any_of(updates, [&](const Update& update) {
                return update.fold != updates.front().fold ||
                       (!declared.empty() && !operatorMeans(declared, update.fold));
            }))
            return false;
        for (const Update& update : updates)
            update.makeAtomic();
        return true;
    }

    /// Whether some read can come before every write of the iteration.
    static bool readsFirst(const ThreadMemory& memory, Pipeline& pipeline) {
        const DominatorTree& dominators =
            pipeline.get<DominatorTreeAnalysis>(*memory.accesses.front().instruction->getFunction());
        return any_of(memory.accesses, [&](const MemoryAccess& read) {
            return read.reads && all_of(memory.accesses, [&](const MemoryAccess& write) {
                       return !write.writes || write.instruction == read.instruction ||
                              dominators.dominates(read.instruction, write.instruction) ||
                              !isPotentiallyReachable(write.instruction, read.instruction);
                   });
        });
    }

    [[nodiscard]] Obstacle carriedBy(const ThreadMemory& memory) const {
        const Instruction* first = memory.accesses.front().instruction;
        if (memory.owner != nullptr)
            return kernel_.obstacle(memory.owner->elementwise ? Cause::ReductionMisuse : Cause::Carried,
                                    memory.owner->name, first);
        if (memory.isPrivate)
            return kernel_.obstacle(Cause::Carried, memory.name, first);
        return kernel_.obstacle(
            Cause::ThreadNumber,
            "its iterations pass values to each other through the thread's part of '" + memory.name + "'", first);
    }

    Verdict lower(const ThreadMemory& memory) {
        kernel_.pipeline.forget();
        const Capture* owner = memory.owner;
        if (owner != nullptr && !owner->elementwise && owner->afterwards == Afterwards::Used)
            return kernel_.obstacle(Cause::LeftInThread, owner->name, memory.accesses.front().instruction);
        kernel_.needsDisjoint |= !memory.isPrivate;
        const bool temporary = memory.isPrivate || (owner != nullptr && owner->sharing == Sharing::FirstPrivate);
        if (!temporary && accumulate(memory))
            return std::nullopt;
        const bool reads = any_of(memory.accesses, [](const MemoryAccess& access) { return access.reads; });
        const bool keepsResults = owner != nullptr ? owner->elementwise || owner->afterwards != Afterwards::Dead
                                                   : !reads && !memory.isPrivate;
        if (keepsResults || readsFirst(memory, kernel_.pipeline))
            return carriedBy(memory);
        if (memory.bases.empty() ||
            any_of(memory.accesses, [](const MemoryAccess& a) { return a.instruction->isAtomic(); }))
            return carriedBy(memory);
        if (!memory.isPrivate && memory.end == kUnknown)
            return kernel_.obstacle(Cause::PrivateSize, "", memory.accesses.front().instruction);
        privatise(memory);
        return std::nullopt;
    }

    void privatise(const ThreadMemory& memory) {
        IRBuilder<> entry(&body_.getEntryBlock().front());
        Type* word = entry.getInt64Ty();
        Value* written = entry.CreateAlloca(ArrayType::get(word, kWrittenBytes / 8));
        Value* begin = Kernel::valueOf(entry, memory.begin, word);
        Value* size = nullptr;
        AllocaInst* copy = nullptr;
        if (!memory.isPrivate) {
            size = Kernel::valueOf(entry,
                                   kernel_.expressions.max(kernel_.expressions.subtract(memory.end, memory.begin),
                                                           kernel_.expressions.constant(1)),
                                   word);
            copy = entry.CreateAlloca(entry.getInt8Ty(), size);
            copy->setAlignment(Align(16));
        }
        entry.CreateMemSet(written, entry.getInt8(0), kWrittenBytes, Align(8));
        for (const auto& [access, base] : zip(memory.accesses, memory.bases)) {
            IRBuilder<> builder(access.instruction);
            Value* from = builder.CreateSub(builder.CreatePtrDiff(builder.getInt8Ty(), access.pointer(), base), begin);
            Value* to = builder.CreateAdd(from, builder.CreateZExt(access.length, word));
            Value* fine =
                callLibrary(builder, access.writes ? "aira_note_write" : "aira_was_written", word, {written, from, to});
            Value* wrong = builder.CreateIsNull(fine);
            if (copy != nullptr && access.writes)
                wrong = builder.CreateOr(builder.CreateICmpUGT(from, size), builder.CreateICmpUGT(to, size));
            giveUpBefore(access.instruction, wrong);
            if (copy == nullptr)
                continue;
            builder.SetInsertPoint(access.instruction);
            // Others may read shared memory afterwards, and must find what the thread's last iteration left there.
            if (access.writes && memory.owner == nullptr)
                access.instruction->clone()->insertBefore(SplitBlockAndInsertIfThen(
                    builder.CreateIsNotNull(callSchedule(builder, "aira_is_owners_last")), access.instruction, false));
            builder.SetInsertPoint(access.instruction);
            access.instruction->setOperand(access.operand, builder.CreatePtrAdd(copy, from));
        }
    }

    Kernel& kernel_;
    Function& body_;
};

} // namespace

Verdict lowerThreadMemory(Kernel& kernel) {
    const bool relevant =
        kernel.seesTeam || !kernel.owned.empty() || !kernel.checkedArrays.empty() ||
        any_of(kernel.plan.captures, [](const Capture& capture) { return capture.ownsMemory || capture.elementwise; });
    return relevant ? Lowering(kernel).run() : std::nullopt;
}

} // namespace aira
