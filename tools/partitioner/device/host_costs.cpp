#include "device/host_costs.hpp"

#include "device/coalescing.hpp"
#include "device/costs.hpp"
#include "device/inline.hpp"
#include "features/count.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace aira {

using namespace llvm;

namespace {

constexpr double kOrdinaryCycles = 0.25;
constexpr double kUnoptimisedCycles = 1.5;
constexpr double kFloatLatency = 4;
constexpr double kMispredictionCycles = 2; ///< Averaged over branches that predict well and badly.
constexpr double kInstructionsInFlight = 200;

/// A walk down a column misses the cache and the TLB at each step, unless it has so few that each row is prefetched.
/// So does an index from memory that is wrapped round a table, as a hash is. Other indices mostly lie near each other.
constexpr double kWalkWeight = 4;
constexpr std::int64_t kLongWalk = 33;
constexpr std::int64_t kLineBytes = 64;

struct Timing {
    double issue = 0;
    double latency = 0;
    bool vectorises = true;
};

Timing timingOfCall(const CallBase& call, bool fastMath) {
    const std::string name = mathFunction(call);
    const auto among = [&](std::initializer_list<StringRef> names) {
        return any_of(names, [&](StringRef each) { return StringRef(name).starts_with(each); });
    };
    if (name.empty() || among({"fabs", "fma", "copysign", "floor", "ceil", "trunc", "rint"}))
        return {2 * kOrdinaryCycles, call.getType()->isFloatingPointTy() ? kFloatLatency : 1};
    const bool single = call.getType()->isFloatTy();
    if (among({"sqrt"})) // It may have to set errno.
        return {single ? 3.0 : 6.0, 16, fastMath};
    const double cycles = (among({"fmin"}) ? 6 : among({"exp", "log"}) ? 18 : 45) * (single ? 0.7 : 1);
    return {cycles, 2 * cycles, fastMath};
}

Timing timingOf(const Instruction& instruction, bool fastMath) {
    if (isMarker(&instruction) || isFree(instruction))
        return {};
    if (instruction.isAtomic() && !isa<LoadInst, StoreInst>(instruction))
        return {30, 30, false};
    if (const auto* call = dyn_cast<CallBase>(&instruction))
        return timingOfCall(*call, fastMath);
    if (instruction.isIntDivRem())
        return isa<Constant>(instruction.getOperand(1)) ? Timing{1.5, 6} : Timing{9, 15, false};
    if (instruction.getOpcode() == Instruction::FDiv)
        return {instruction.getType()->isFloatTy() ? 3.0 : 4.0, 13};
    if (isa<GetElementPtrInst>(instruction))
        return {};
    if (isa<LoadInst, StoreInst>(instruction))
        return {2 * kOrdinaryCycles, 5};
    if (isa<BinaryOperator>(instruction) && instruction.getType()->isFloatingPointTy())
        return {1.5 * kOrdinaryCycles, kFloatLatency - 1};
    return {kOrdinaryCycles, instruction.getOpcode() == Instruction::Mul ? 3.0 : 1.0};
}

bool wrapsLoadedIndex(const Value* value) {
    const auto* remainder = dyn_cast<BinaryOperator>(value);
    return remainder != nullptr && is_contained({Instruction::SRem, Instruction::URem}, remainder->getOpcode()) &&
           !isa<Constant>(remainder->getOperand(1)) &&
           isComputedFrom(remainder->getOperand(0), [](const Value* source) { return isa<LoadInst>(source); });
}

class HostModel {
public:
    HostModel(Kernel& kernel, Origins& origins, Ranges& ranges)
        : kernel_(kernel), host_(kernel.unit.host), loops_(kernel.pipeline.get<LoopAnalysis>(*kernel.body)) {
        std::set<std::tuple<const Loop*, const Value*, std::map<Monomial, std::int64_t>, std::int64_t>> lines;
        for (const MemoryAccess& access : memoryAccesses(*kernel.body)) {
            const Loop* loop = loops_.getLoopFor(access.instruction->getParent());
            const unsigned atom = loop != nullptr ? ranges.counterOf(loop, {})
                                                  : ranges.indexAtom(static_cast<unsigned>(kernel.counts.size()) - 1);
            if (!isScattered(access, atom, loop, origins, ranges))
                continue;
            scattered_.insert(access.instruction);
            Polynomial offset = ranges.offsetOf(access.pointer(), {});
            const std::int64_t line = offset.constantTerm() / kLineBytes;
            offset.terms.erase(Monomial());
            if (!lines.emplace(loop, ranges.baseOf(access.pointer()), offset.terms, line).second)
                continue;
            if (loop != nullptr && !offset.factor(atom).first.terms.empty())
                walks_.insert(access.instruction);
            else
                jumps_[access.instruction] = isComputedFrom(access.pointer(), wrapsLoadedIndex) ? kWalkWeight : 1;
        }
    }

    /// Of the scattered accesses to one cache line, only the first is either of these.
    [[nodiscard]] bool walks(const Instruction& instruction) const { return walks_.contains(&instruction); }
    [[nodiscard]] double jumps(const Instruction& instruction) const { return jumps_.lookup(&instruction); }

    double cyclesOf(const Instruction& instruction) {
        const double issue = issueOf(instruction);
        if (!host_.optimises)
            return issue > 0 ? issue + kUnoptimisedCycles : 0;
        const Loop* loop = loops_.getLoopFor(instruction.getParent());
        const auto [known, isNew] = scales_.try_emplace(loop, 1);
        if (isNew && (loop != nullptr ? loop->isInnermost() : loops_.empty()))
            known->second = scaleOf(loop);
        return issue * known->second;
    }

private:
    [[nodiscard]] double issueOf(const Instruction& instruction) const {
        const bool forks = instruction.isTerminator() && instruction.getNumSuccessors() > 1;
        const Loop* loop = loops_.getLoopFor(instruction.getParent());
        if (forks && (loop == nullptr || !loop->isLoopExiting(instruction.getParent())))
            return kMispredictionCycles * (isa<SwitchInst>(instruction) ? 4 : 1);
        return timingOf(instruction, host_.fastMath).issue;
    }

    /// The longest way from `start` to `value` within one trip, or a negative number if there is none.
    double latencyTo(const Value* value, const PHINode& start, const Loop& loop,
                     DenseMap<const Value*, double>& known) {
        const auto* instruction = dyn_cast<Instruction>(value);
        if (value == &start)
            return 0;
        if (instruction == nullptr || !loop.contains(instruction) ||
            (isa<PHINode>(instruction) && instruction->getParent() == loop.getHeader()))
            return -1;
        if (const auto [found, isNew] = known.try_emplace(value, -1); !isNew)
            return found->second;
        double longest = -1;
        for (const Value* operand : instruction->operand_values())
            longest = std::max(longest, latencyTo(operand, start, loop, known));
        return known[value] = longest < 0 ? -1 : longest + timingOf(*instruction, host_.fastMath).latency;
    }

    /// The cycles that each trip waits for the last. Sums that the host compiler may reorder have none.
    double recurrenceOf(const Loop* loop) {
        if (loop == nullptr) {
            const auto isFloat = [](const Carrier& carrier) {
                return any_of(carrier.cells, [](const Cell& cell) { return cell.type->isFloatingPointTy(); }) ||
                       carrier.kind == Carrier::Kind::Declared;
            };
            return !host_.fastMath && any_of(kernel_.carriers, isFloat) ? kFloatLatency - 1 : 0;
        }
        double longest = 0;
        for (const PHINode& phi : loop->getHeader()->phis()) {
            DenseMap<const Value*, double> known;
            const bool reorderable = host_.fastMath || !phi.getType()->isFloatingPointTy();
            const double simple = phi.getType()->isFloatingPointTy() ? kFloatLatency : 2;
            for (const Value* incoming : phi.incoming_values()) {
                if (const double latency = latencyTo(incoming, phi, *loop, known); !reorderable || latency > simple)
                    longest = std::max(longest, latency);
            }
        }
        return longest;
    }

    /// The cycles that a trip takes for its own chain of arithmetic, if only a few trips' instructions are in flight.
    [[nodiscard]] double chainOf(const Loop* loop) const {
        DenseMap<const Value*, double> ready;
        double longest = 0;
        double count = 0;
        for (const BasicBlock& block : *kernel_.body) {
            for (const Instruction& instruction : block) {
                if (loops_.getLoopFor(&block) != loop ||
                    (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction)))
                    continue;
                double start = 0;
                for (const Value* operand : instruction.operand_values())
                    start = std::max(start, ready.lookup(operand));
                const Timing timing = timingOf(instruction, host_.fastMath);
                longest = std::max(longest, ready[&instruction] = start + timing.latency);
                count += timing.issue > 0 ? 1 : 0;
            }
        }
        return longest * std::min(1.0, count / kInstructionsInFlight);
    }

    /// The time of a trip of an innermost loop, over the sum of its instructions' own. Null stands for the whole body.
    double scaleOf(const Loop* loop) {
        double issue = 0;
        double recurrence = recurrenceOf(loop);
        bool vectorises = host_.vectorBytes > 0 && (loop != nullptr ? loop->getNumBlocks() : kernel_.body->size()) == 1;
        std::uint64_t widest = 1;
        for (BasicBlock& block : *kernel_.body) {
            if (loops_.getLoopFor(&block) != loop)
                continue;
            for (Instruction& instruction : block) {
                issue += issueOf(instruction);
                vectorises &= timingOf(instruction, host_.fastMath).vectorises && !scattered_.contains(&instruction);
                if (isa<LoadInst, StoreInst>(instruction))
                    widest = std::max<std::uint64_t>(widest,
                                                     kernel_.layout().getTypeStoreSize(getLoadStoreType(&instruction)));
                else if (instruction.getType()->isFloatingPointTy())
                    widest = std::max<std::uint64_t>(widest, kernel_.layout().getTypeStoreSize(instruction.getType()));
                if (const auto* store = dyn_cast<StoreInst>(&instruction);
                    store != nullptr && loop != nullptr && loop->isLoopInvariant(store->getPointerOperand()))
                    recurrence = std::max(recurrence, kFloatLatency);
            }
        }
        const double waiting = std::max(1.0, std::max(recurrence, chainOf(loop)) / std::max(issue, kOrdinaryCycles));
        if (recurrence > 0 || !vectorises)
            return waiting;
        return waiting * std::min(1.0, static_cast<double>(std::max<std::uint64_t>(widest, 2)) / host_.vectorBytes);
    }

    Kernel& kernel_;
    const HostCode& host_;
    const LoopInfo& loops_;
    DenseSet<const Instruction*> scattered_;
    DenseSet<const Instruction*> walks_;
    DenseMap<const Instruction*, double> jumps_;
    std::map<const Loop*, double> scales_;
};

} // namespace

void estimateHostCosts(Kernel& kernel, Origins& origins, Ranges& ranges) {
    HostModel model(kernel, origins, ranges);
    const auto sum = [&](function_ref<double(Instruction&)> weight) {
        return sumOverIteration(kernel, *kernel.body, ranges, weight);
    };
    kernel.image.cpuCycles = sum([&](const Instruction& i) { return AIRA_PARTS_OF_A_CYCLE * model.cyclesOf(i); });
    kernel.image.cpuScattered =
        kernel.expressions.add(sum([&](const Instruction& i) { return model.jumps(i); }),
                               sumOverIteration(
                                   kernel, *kernel.body, ranges,
                                   [&](const Instruction& i) { return model.walks(i) ? kWalkWeight : 0; }, kLongWalk));
    kernel.image.atomics =
        sum([](const Instruction& i) { return isa<AtomicRMWInst, AtomicCmpXchgInst>(i) ? 1.0 : 0.0; });
}

} // namespace aira
