#include "device/add_dimension.hpp"

#include "device/contraction.hpp"
#include "device/dependence.hpp"
#include "device/shared_loop.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace aira {

using namespace llvm;

namespace {

constexpr std::int64_t kFewTrips = 8;
constexpr unsigned kMaxDepth = 4;

class Attempt {
public:
    Attempt(Kernel& kernel, Variant& variant, bool rowsApart)
        : kernel_(kernel), variant_(variant), rowsApart_(rowsApart), body_(*variant.body),
          loops_(kernel.pipeline.get<LoopAnalysis>(body_)),
          evolution_(kernel.pipeline.get<ScalarEvolutionAnalysis>(body_)), origins_(kernel, body_),
          ranges_(kernel, body_, variant.counts), accesses_(memoryAccesses(body_)) {}

    bool run() {
        if (!findWork())
            return false;
        std::set<std::set<Loop*>> tried;
        // The same depth for all first; then, for each write, the loop in which it steps through memory.
        for (unsigned depth = 1; depth <= kMaxDepth + 1; ++depth) {
            std::set<Loop*> choice;
            for (Instruction* work : work_)
                if (Loop* loop = depth <= kMaxDepth ? loopAt(work, depth) : contiguousLoop(work))
                    choice.insert(loop);
            if (depth > kMaxDepth)
                addLoopsOverPrivateArrays(choice);
            if (!choice.empty() && tried.insert(choice).second && apply(choice))
                return true;
        }
        const std::set<Loop*> choice = loops_.getTopLevelLoops().size() > 1 ? bestOfEachNest() : std::set<Loop*>();
        return !choice.empty() && !tried.contains(choice) && apply(choice);
    }

private:
    /// Lists what must happen once only: writes to the host's memory, and the steps of reductions.
    bool findWork() {
        for (const MemoryAccess& access : accesses_)
            if (access.writes && origins_.mayBeOnHost(access.pointer()))
                work_.push_back(access.instruction);
        for (CallInst* start : findMarkers(body_, Marker::In)) {
            const auto field = markerNumber(start, Marker::In);
            const auto found = matchAccumulation(
                start, [&](const Use& use) { return markerNumber(use.getUser(), Marker::Out) == field; });
            if (!found)
                return false;
            for (Value* member : found->chain) {
                totals_.insert(member);
                if (!isa<PHINode, CastInst>(member) && member != start)
                    work_.push_back(cast<Instruction>(member));
            }
        }
        // A result that does not start from the state, such as a flag, is set by every thread alike.
        return true;
    }

    Loop* loopAt(Instruction* instruction, unsigned depth) const {
        Loop* loop = loops_.getLoopFor(instruction->getParent());
        while (loop != nullptr && loop->getLoopDepth() > depth)
            loop = loop->getParentLoop();
        return loop;
    }

    Loop* contiguousLoop(Instruction* instruction) {
        Loop* innermost = loops_.getLoopFor(instruction->getParent());
        Value* pointer = getLoadStorePointerOperand(instruction);
        for (Loop* loop = innermost; loop != nullptr && pointer != nullptr; loop = loop->getParentLoop()) {
            const Polynomial stride = ranges_.strideOf(pointer, loop, {});
            if (stride.isConstant() && stride.constantTerm() != 0)
                return loop;
        }
        return innermost;
    }

    /// Those that fill a private array for the chosen loops to read, outside them.
    void addLoopsOverPrivateArrays(std::set<Loop*>& choice) {
        for (const MemoryAccess& access : accesses_)
            if (isa<StoreInst>(access.instruction) && !origins_.mayBeOnHost(access.pointer()) &&
                chosenRound(choice, access.instruction) == nullptr)
                if (Loop* loop = contiguousLoop(access.instruction))
                    choice.insert(loop);
    }

    /// Nests that follow each other may be parallel at different depths.
    std::set<Loop*> bestOfEachNest() {
        std::set<Loop*> all;
        for (const Loop* nest : loops_) {
            std::set<Loop*> choice;
            for (unsigned depth = 1; depth <= kMaxDepth && choice.empty(); ++depth) {
                for (Instruction* work : work_)
                    if (nest->contains(work))
                        choice.insert(loopAt(work, depth));
                if (conditionFor(choice, nest) == kUnknown)
                    choice.clear();
            }
            if (choice.empty())
                return {};
            all.merge(choice);
        }
        return all;
    }

    /// For the accesses in `nest`, or for all if it is null.
    Expression conditionFor(const std::set<Loop*>& choice, const Loop* nest) {
        std::vector<Shared> accesses;
        for (const MemoryAccess& access : accesses_)
            if (nest == nullptr || nest->contains(access.instruction))
                accesses.push_back({access, chosenRound(choice, access.instruction)});
        return independenceCondition(kernel_, origins_, ranges_, accesses, nullptr, {.rowsApart = rowsApart_});
    }

    /// A trip that gives up may have been what kept later ones, or the code after them, from running off the end of an
    /// array.
    Expression staysInObject(const MemoryAccess& access) {
        Expressions& e = kernel_.expressions;
        const Value* base = ranges_.baseOf(access.pointer());
        Expression room = kUnknown;
        if (const auto* global = dyn_cast_or_null<GlobalVariable>(base))
            room = e.constant(static_cast<std::int64_t>(kernel_.layout().getTypeAllocSize(global->getValueType())));
        else if (const auto pointer = base != nullptr ? markerNumber(base, Marker::Value) : std::nullopt)
            room = e.subtract(e.objectEnd(*pointer), *pointer);
        const Polynomial offset = ranges_.offsetOf(access.pointer(), {});
        return e.both(e.atMost(e.constant(0), ranges_.lower(offset)),
                      e.atMost(ranges_.upper(offset + ranges_.valueOf(access.length, {})), room));
    }

    static Loop* chosenRound(const std::set<Loop*>& choice, const Instruction* instruction) {
        const auto found = find_if(choice, [&](const Loop* loop) { return loop->contains(instruction); });
        return found == choice.end() ? nullptr : *found;
    }

    /// Whether the threads would repeat little of each other's work, and lose none of it.
    bool covers(const std::set<Loop*>& choice) {
        for (const Loop* loop : loops_.getLoopsInPreorder()) {
            const auto related = count_if(choice, [&](const Loop* chosen) { return chosen->contains(loop); });
            if (related > 1 ||
                (related == 0 && none_of(choice, [&](const Loop* chosen) { return loop->contains(chosen); })))
                return false;
        }
        return all_of(work_, [&](Instruction* work) {
            return chosenRound(choice, work) != nullptr || isa<StoreInst, MemIntrinsic>(work);
        });
    }

    bool apply(const std::set<Loop*>& choice) {
        Expressions& e = kernel_.expressions;
        const std::optional<Contraction> contraction =
            covers(choice) ? Contraction::find(choice, accesses_, origins_, ranges_) : std::nullopt;
        if (!contraction)
            return false;
        std::vector<SharedLoop> shared;
        Expression count = e.constant(1);
        for (Loop* loop : loops_.getLoopsInPreorder()) {
            if (!choice.contains(loop))
                continue;
            auto candidate = SharedLoop::recognise(loop, evolution_, true);
            if (!candidate || !ranges_.hasFixedStep(loop) ||
                any_of(candidate->totals(),
                       [&](const SharedLoop::Total& total) { return !totals_.contains(total.running); }))
                return false;
            shared.push_back(std::move(*candidate));
            count = e.max(count, ranges_.tripsOf(loop));
        }
        if (count == kUnknown || e.constantValue(count).value_or(kFewTrips) < kFewTrips)
            return false;
        Expression condition = conditionFor(choice, nullptr);
        for (const MemoryAccess& access : accesses_)
            if (any_of(choice, [&](const Loop* loop) {
                    return loop->getExitingBlock() == nullptr &&
                           isPotentiallyReachable(loop->getHeader(), access.instruction->getParent());
                }))
                condition = e.both(condition, staysInObject(access));
        if (condition == kUnknown)
            return false;

        std::vector<Instruction*> strays = work_;
        llvm::erase_if(strays, [&](const Instruction* work) { return chosenRound(choice, work) != nullptr; });
        const bool allAsLong = all_of(choice, [&](const Loop* loop) {
            return ranges_.hasFixedTrips(loop) && ranges_.tripsOf(loop) == ranges_.tripsOf(*choice.begin());
        });
        for (SharedLoop& loop : shared) {
            loop.prepare(evolution_);
            if (allAsLong)
                loop.assumeInRange();
        }
        contraction->apply();
        IRBuilder<> entry(&body_.getEntryBlock().front());
        Value* index = createMarker(entry, Marker::Index, entry.getInt64Ty(), std::ssize(variant_.counts));
        Value* isFirst = entry.CreateIsNull(index);
        for (SharedLoop& loop : shared)
            loop.restrict(index, nullptr, nullptr);
        for (Instruction* stray : strays)
            stray->moveBefore(SplitBlockAndInsertIfThen(isFirst, stray, false));
        variant_.rowsApart = rowsApart_;
        variant_.counts.push_back(count);
        variant_.condition = e.both(e.both(variant_.condition, condition), count);
        return true;
    }

    Kernel& kernel_;
    Variant& variant_;
    bool rowsApart_;
    Function& body_;
    LoopInfo& loops_;
    ScalarEvolution& evolution_;
    Origins origins_;
    Ranges ranges_;
    std::vector<MemoryAccess> accesses_;
    std::vector<Instruction*> work_;
    SmallPtrSet<const Value*, 16> totals_;
};

/// Whether it writes jagged arrays, and a launch can tell how long all their rows are.
bool writesRows(const Kernel& kernel) {
    const auto& accesses = kernel.image.accesses;
    bool any = false;
    for (const auto& [written, name] : accesses)
        for (const aira_access* row = &written; (written.flags & AIRA_ACCESS_WRITE) != 0 && row->through != AIRA_NONE;
             row = &accesses[row->through].record) {
            any = true;
            if (any_of(accesses, [&](const auto& other) {
                    return other.record.through == row->through && other.record.begin == kUnknown;
                }))
                return false;
        }
    return any;
}

} // namespace

bool addDimension(Kernel& kernel, Variant& variant) {
    kernel.pipeline.run(*variant.body, "loop-simplify,lcssa");
    const bool added = !kernel.pipeline.get<LoopAnalysis>(*variant.body).empty() &&
                       (Attempt(kernel, variant, variant.rowsApart).run() ||
                        (!variant.rowsApart && writesRows(kernel) && Attempt(kernel, variant, true).run()));
    if (added)
        kernel.pipeline.run(*variant.body,
                            "sroa,simplifycfg,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
                            "loop-mssa(licm),gvn<no-pre;no-load-pre>,dse,adce");
    return added;
}

} // namespace aira
