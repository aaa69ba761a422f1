#include "device/lanes.hpp"

#include "device/coalescing.hpp"
#include "device/contraction.hpp"
#include "device/control_flow.hpp"
#include "device/costs.hpp"
#include "device/dependence.hpp"
#include "device/lane_counts.hpp"
#include "device/overlaps.hpp"
#include "device/sample_trips.hpp"
#include "device/shared_loop.hpp"
#include "device/support.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace aira {

using namespace llvm;

namespace {

constexpr std::int64_t kFewTrips = 16;
constexpr std::int64_t kFewIterations = 8192; ///< Two warps for each multiprocessor of a large GPU.
constexpr unsigned kSmallBody = 300;          ///< A larger one could take so many registers that few threads fit.

class Sharer {
public:
    Sharer(Kernel& kernel, Variant& variant)
        : kernel_(kernel), variant_(variant), body_(*variant.body), loops_(kernel.pipeline.get<LoopAnalysis>(body_)),
          evolution_(kernel.pipeline.get<ScalarEvolutionAnalysis>(body_)), origins_(kernel, body_),
          ranges_(kernel, body_, variant.counts), accesses_(memoryAccesses(body_)), condition_(variant.condition) {}

    void gatherAccesses() {
        if (!canTakeOnePath())
            return;
        for (Loop* loop : loops_)
            choose(loop);
        double gained = 0;
        double repeated = 0;
        for (const MemoryAccess& access : accesses_) {
            const double weight = staticWeight(access.instruction, loops_);
            const SharedLoop* shared = chosenRound(access.instruction);
            if (shared == nullptr)
                repeated += weight;
            else
                gained += weight * gainOf(access, shared->loop());
        }
        if (gained > 2 * repeated)
            transform(lanesToGather(kernel_.expressions, itemsOf(variant_, kernel_.expressions), mostTrips()));
    }

    bool fillDevice() {
        if (!canTakeOnePath())
            return false;
        for (Loop* loop : loops_)
            chooseOutermost(loop);
        double shared = 0;
        double repeated = 0;
        for (const Instruction& instruction : instructions(body_))
            (chosenRound(&instruction) != nullptr ? shared : repeated) += staticWeight(&instruction, loops_);
        Expressions& e = kernel_.expressions;
        const Expression trips = mostTrips();
        if (shared < 4 * repeated || e.constantValue(trips).value_or(kLeastTripsToFill) < kLeastTripsToFill)
            return false;
        const bool scatters = any_of(chosen_, [&](const SharedLoop& one) { return gainOf(one.loop()) < 0; });
        const Expression lanes = lanesToFill(e, itemsOf(variant_, e), trips, scatters);
        condition_ = e.both(condition_, e.atMost(e.constant(2), lanes));
        if (e.constantValue(condition_).value_or(1) <= 0)
            return false;
        transform(lanes);
        return true;
    }

private:
    /// Lanes must take the same path between the loops, so nothing there may depend on other threads.
    [[nodiscard]] bool canTakeOnePath() const {
        return none_of(accesses_, [](const MemoryAccess& access) {
            return access.instruction->isAtomic() && !access.instruction->use_empty();
        });
    }

    void chooseOutermost(Loop* loop) {
        if (ranges_.tripsOf(loop) == kUnknown || !tryToShare(loop))
            for (Loop* inner : loop->getSubLoops())
                chooseOutermost(inner);
    }

    /// 1 if sharing `loop` gathers a scattered access, -1 if it scatters a gathered one.
    int gainOf(const MemoryAccess& access, const Loop* loop) {
        return static_cast<int>(isScattered(access, ranges_.indexAtom(variant_.fastest), nullptr, origins_, ranges_)) -
               static_cast<int>(isScattered(access, ranges_.counterOf(loop, {}), loop, origins_, ranges_));
    }

    double gainOf(const Loop* loop) {
        double gain = 0;
        for (const MemoryAccess& access : accesses_)
            if (loop->contains(access.instruction))
                gain += staticWeight(access.instruction, loops_) * gainOf(access, loop);
        return gain;
    }

    double bestGainInside(const Loop* loop) {
        double gain = 0;
        for (const Loop* inner : loop->getSubLoops())
            gain += std::max(gainOf(inner), bestGainInside(inner));
        return gain;
    }

    void choose(Loop* loop) {
        if (gainOf(loop) >= bestGainInside(loop) && tryToShare(loop))
            return;
        const size_t before = chosen_.size();
        for (Loop* inner : loop->getSubLoops())
            choose(inner);
        if (chosen_.size() == before && gainOf(loop) < bestGainInside(loop))
            tryToShare(loop);
    }

    bool tryToShare(Loop* loop) {
        Expressions& e = kernel_.expressions;
        auto shared = SharedLoop::recognise(loop, evolution_, false);
        std::set<int> privates = privatesLeftBy(loop, origins_);
        if (!shared || !all_of(privates, [&](int source) { return canBeCommon(source); }) ||
            e.constantValue(ranges_.tripsOf(loop)).value_or(kFewTrips) < kFewTrips ||
            (kernel_.unit.strict && sumsReals(*shared)))
            return false;
        std::vector<Shared> inside;
        for (const MemoryAccess& access : accesses_)
            if (loop->contains(access.instruction))
                inside.push_back({access, loop, reachesAny(access, privates)});
        Overlaps overlaps(loop, evolution_);
        const auto compare = [&](const MemoryAccess& write, const MemoryAccess& other) {
            return !origins_.mayBe(write.pointer(), Origins::Kind::Private) &&
                   !origins_.mayBe(other.pointer(), Origins::Kind::Private) && overlaps.add(write, other);
        };
        const Expression condition =
            independenceCondition(kernel_, origins_, ranges_, inside, loop,
                                  {variant_.disjoint, !variant_.fallback, variant_.rowsApart, compare});
        if (condition == kUnknown)
            return false;
        if (!overlaps.empty())
            overlaps_.emplace(loop, std::move(overlaps));
        condition_ = e.both(condition_, condition);
        chosen_.push_back(std::move(*shared));
        common_.merge(privates);
        return true;
    }

    bool reachesAny(const MemoryAccess& access, const std::set<int>& sources) {
        return any_of(origins_.of(access.pointer()), [&](const auto& entry) { return sources.contains(entry.first); });
    }

    /// Whether the lanes can have one copy of a private array between them. It must be clear who uses it.
    bool canBeCommon(int source) {
        const auto* array = dyn_cast<AllocaInst>(origins_[source].value);
        return array != nullptr && loops_.getLoopFor(array->getParent()) == nullptr &&
               !origins_.storedPrivates().contains(source) && all_of(accesses_, [&](const MemoryAccess& access) {
                   return !reachesAny(access, {source}) || origins_.of(access.pointer()).size() == 1;
               });
    }

    static bool sumsReals(const SharedLoop& loop) {
        return any_of(loop.totals(),
                      [](const SharedLoop::Total& total) { return total.running->getType()->isFloatingPointTy(); });
    }

    const SharedLoop* chosenRound(const Instruction* instruction) const {
        const auto found =
            find_if(chosen_, [&](const SharedLoop& shared) { return shared.loop()->contains(instruction); });
        return found == chosen_.end() ? nullptr : &*found;
    }

    /// Where bounds come from memory, as a sparse matrix's do, the items usually divide an array among them.
    Expression meanTrips(const Loop* loop, Expression items) {
        Expressions& e = kernel_.expressions;
        Expression mean = kUnknown;
        for (const MemoryAccess& access : accesses_) {
            const auto* length = dyn_cast<ConstantInt>(access.length);
            if (length == nullptr || !loop->contains(access.instruction) || gainOf(access, loop) <= 0)
                continue;
            const Value* base = ranges_.baseOf(access.pointer());
            if (const auto array = base != nullptr ? markerNumber(base, Marker::Value) : std::nullopt)
                mean = e.orElse(
                    mean, e.divide(e.subtract(e.objectEnd(*array), *array), e.times(items, length->getSExtValue())));
        }
        return mean;
    }

    Expression mostTrips() {
        Expressions& e = kernel_.expressions;
        Expression most = e.constant(0);
        for (const SharedLoop& shared : chosen_) {
            // One short row does not show that all are, and in a graph a few can be thousands of times longer.
            const Expression sampled = e.max(sampleTrips(kernel_, *shared.loop()), e.constant(kFewTrips));
            const Expression trips = e.orElse(e.orElse(ranges_.tripsOf(shared.loop()), sampled),
                                              meanTrips(shared.loop(), itemsOf(variant_, e)));
            most = e.max(most, e.orElse(trips, e.constant(kFewTrips)));
        }
        return most;
    }

    void synchronise(Instruction* before) {
        IRBuilder<> builder(before);
        callLibrary(builder, "aira_lanes_wait", builder.getVoidTy(), {lanes_})->setConvergent();
    }

    /// As skeleton.h's aira_fold.
    Function* foldFunction(Fold fold, Type* type) {
        IRBuilder<> builder(body_.getContext());
        Type* word = builder.getInt64Ty();
        Function* function = Function::Create(FunctionType::get(word, {word, word}, false),
                                              GlobalValue::InternalLinkage, "aira.fold", kernel_.module());
        builder.SetInsertPoint(BasicBlock::Create(builder.getContext(), "", function));
        builder.CreateRet(toWord(builder, createFold(builder, fold, fromWord(builder, function->getArg(0), type),
                                                     fromWord(builder, function->getArg(1), type))));
        return function;
    }

    /// Every lane ends up with the total of all.
    Value* addUp(IRBuilderBase& builder, Value* part, Fold fold) {
        Type* type = part->getType();
        CallInst* total = callLibrary(
            builder, "aira_lanes_total", builder.getInt64Ty(),
            {toWord(builder, part), builder.getInt32(type->getScalarSizeInBits()), lanes_, foldFunction(fold, type)});
        total->setConvergent();
        return fromWord(builder, total, type);
    }

    void share(SharedLoop& shared, bool writes, std::optional<SharedLoop::Stretch> serial) {
        BasicBlock* before = shared.loop()->getLoopPreheader();
        Instruction* after = &*shared.loop()->getExitBlock()->getFirstInsertionPt();
        IRBuilder<> builder(before->getTerminator());
        if (writes)
            synchronise(before->getTerminator());
        if (writes && !serial)
            synchronise(after);
        for (const SharedLoop::Total& total : shared.totals())
            total.running->setIncomingValueForBlock(
                before, builder.CreateSelect(leads_, total.running->getIncomingValueForBlock(before),
                                             identityOf(total.fold, total.running->getType())));
        // The emulated device runs the trips backwards to test that they are independent, unless that changes rounding.
        const auto renumber = [&](IRBuilderBase& at, Value* trip, Value* trips) -> Value* {
            return sumsReals(shared) ? trip : callLibrary(at, "aira_lanes_trip", at.getInt64Ty(), {trip, trips});
        };
        const std::vector<PHINode*> parts =
            serial ? shared.restrictAround(*serial, lane_, lanes_, renumber, [&](Instruction* at) { synchronise(at); })
                   : shared.restrict(lane_, lanes_, renumber);
        for (const auto& [part, total] : zip(parts, shared.totals())) {
            const SmallVector<Use*> uses(make_pointer_range(part->uses()));
            builder.SetInsertPoint(part->getParent()->getFirstInsertionPt());
            Value* whole = addUp(builder, part, total.fold);
            for (Use* use : uses)
                use->set(whole);
        }
    }

    /// What the first lane alone writes.
    bool otherLanesMayReach(const MemoryAccess& write) {
        return any_of(accesses_, [&](const MemoryAccess& other) {
            return (other.reads || chosenRound(other.instruction) != nullptr) &&
                   origins_.mayMeet(write.pointer(), other.pointer(), variant_.disjoint);
        });
    }

    /// Programs test flags that other iterations set. Lanes that saw different values would wait at different places.
    std::vector<LoadInst*> loadsToAgreeOn() {
        std::vector<LoadInst*> loads;
        for (const MemoryAccess& access : accesses_) {
            auto* load = dyn_cast<LoadInst>(access.instruction);
            const auto mayChangeIt = [&](const MemoryAccess& other) {
                return other.writes && origins_.mayMeet(access.pointer(), other.pointer(), variant_.disjoint);
            };
            if (load != nullptr && chosenRound(load) == nullptr && origins_.mayBeOnHost(access.pointer()) &&
                (load->getType()->isIntegerTy() || load->getType()->isFloatingPointTy()) &&
                load->getType()->getScalarSizeInBits() <= 64 && any_of(accesses_, mayChangeIt) &&
                !spreadTaint({load}, body_, kernel_.pipeline, nullptr).blocks.empty())
                loads.push_back(load);
        }
        return loads;
    }

    void takeFromFirstLane(LoadInst* load) {
        const SmallVector<Use*> uses(make_pointer_range(load->uses()));
        IRBuilder<> builder(load->getNextNode());
        Type* bits = builder.getIntNTy(load->getType()->getScalarSizeInBits());
        Value* own = builder.CreateSelect(leads_, builder.CreateBitCast(load, bits), Constant::getNullValue(bits));
        Value* agreed = builder.CreateBitCast(addUp(builder, own, Fold::Or), load->getType());
        for (Use* use : uses)
            use->set(agreed);
    }

    void transform(Expression lanes) {
        variant_.lanes = lanes;
        variant_.condition = condition_;
        for (const int source : common_)
            variant_.commonArrays.emplace_back(origins_[source].value);
        variant_.scattered = sumOverIteration(kernel_, body_, ranges_, [&](const Instruction& instruction) {
            const SharedLoop* shared = chosenRound(&instruction);
            return static_cast<double>(count_if(accesses_, [&](const MemoryAccess& a) {
                return shared != nullptr && a.instruction == &instruction &&
                       isScattered(a, ranges_.counterOf(shared->loop(), {}), shared->loop(), origins_, ranges_);
            }));
        });
        const std::vector<LoadInst*> contested = loadsToAgreeOn();
        std::vector<Instruction*> solo;
        std::vector<Instruction*> watched;
        std::set<const SharedLoop*> writing;
        for (const MemoryAccess& access : accesses_) {
            if (!access.writes || (!origins_.mayBeOnHost(access.pointer()) && !reachesAny(access, common_)))
                continue;
            if (const SharedLoop* shared = chosenRound(access.instruction)) {
                writing.insert(shared);
                continue;
            }
            solo.push_back(access.instruction);
            if (otherLanesMayReach(access))
                watched.push_back(access.instruction);
        }
        std::map<const SharedLoop*, std::optional<SharedLoop::Stretch>> serial;
        for (SharedLoop& shared : chosen_) {
            // Rows of unknown length end at different trips, which an unrolled loop's remainders make worse.
            if (ranges_.tripsOf(shared.loop()) == kUnknown) {
                shared.loop()->setLoopAlreadyUnrolled();
                variant_.guessesLanes = common_.empty(); // Else their scratch memory is sized for the guess.
            } else {
                variant_.longLoops = body_.getInstructionCount() <= kSmallBody;
            }
            variant_.lanesSumReals |= sumsReals(shared);
            shared.prepare(evolution_);
            if (const auto doubts = overlaps_.find(shared.loop()); doubts != overlaps_.end())
                serial[&shared] = doubts->second.findSerialTrips(shared.trips());
        }

        IRBuilder<> entry(&body_.getEntryBlock().front());
        lane_ = createMarker(entry, Marker::Lane, entry.getInt64Ty());
        lanes_ = callLibrary(entry, "aira_lanes_count", entry.getInt64Ty(),
                             {createMarker(entry, Marker::Lanes, entry.getInt64Ty())});
        leads_ = entry.CreateIsNull(lane_);
        for (SharedLoop& shared : chosen_)
            share(shared, writing.contains(&shared), serial[&shared]);
        for (LoadInst* load : contested)
            takeFromFirstLane(load);
        for (Instruction* write : watched) {
            synchronise(write);
            synchronise(write->getNextNode());
        }
        append_range(solo, findMarkers(body_, Marker::Out));
        for (Instruction* write : solo)
            write->moveBefore(SplitBlockAndInsertIfThen(leads_, write, false));
    }

    Kernel& kernel_;
    Variant& variant_;
    Function& body_;
    LoopInfo& loops_;
    ScalarEvolution& evolution_;
    Origins origins_;
    Ranges ranges_;
    std::vector<MemoryAccess> accesses_;
    std::vector<SharedLoop> chosen_;
    std::map<const Loop*, Overlaps> overlaps_;
    std::set<int> common_; ///< Private sources that the chosen loops pass data through.
    Expression condition_;
    Value* lane_ = nullptr;
    Value* lanes_ = nullptr;
    Value* leads_ = nullptr;
};

} // namespace

void shareAmongLanes(Kernel& kernel, Variant& variant) {
    kernel.pipeline.run(*variant.body, "loop-simplify,lcssa");
    Sharer(kernel, variant).gatherAccesses();
    kernel.pipeline.forget();
}

std::optional<Variant> widen(Kernel& kernel, const Variant& from) {
    if (from.lanes != kUnknown || kernel.pipeline.get<LoopAnalysis>(*from.body).empty())
        return std::nullopt;
    Variant variant = from.cloned();
    variant.forFew = true;
    variant.enoughItems = kFewIterations;
    const bool shared = Sharer(kernel, variant).fillDevice();
    kernel.pipeline.forget();
    if (shared)
        return variant;
    variant.body->eraseFromParent();
    return std::nullopt;
}

} // namespace aira
