#include "device/filling.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

namespace aira {

using namespace llvm;

namespace {

class Filling {
public:
    Filling(Kernel& kernel, Ranges& ranges, StoreInst& store)
        : kernel_(kernel), e_(kernel.expressions), ranges_(ranges), body_(*store.getFunction()),
          offset_(ranges.offsetOf(store.getPointerOperand(), {})),
          covered_(e_.constant(
              static_cast<std::int64_t>(kernel.layout().getTypeStoreSize(store.getValueOperand()->getType())))) {}

    Expression run(BasicBlock* block, ArrayRef<Expression> counts) {
        auto& evolution = kernel_.pipeline.get<ScalarEvolutionAnalysis>(body_);
        const Loop* loop = kernel_.pipeline.get<LoopAnalysis>(body_).getLoopFor(block);
        for (; loop != nullptr; loop = loop->getParentLoop()) {
            BasicBlock* before = loop->getLoopPredecessor();
            const SCEV* last = evolution.getBackedgeTakenCount(loop);
            if (before == nullptr || loop->getLoopLatch() == nullptr ||
                loop->getExitingBlock() != loop->getLoopLatch() || isa<SCEVCouldNotCompute>(last) ||
                last != evolution.getSymbolicMaxBackedgeTakenCount(loop) || !ranges_.hasFixedTrips(loop) ||
                !isReached(block, loop) || !isTaken(before, loop->getHeader()))
                return kUnknown;
            step(ranges_.counterOf(loop, {}), ranges_.tripsOf(loop));
            block = before;
        }
        if (!isReached(block, nullptr))
            return kUnknown;
        for (auto dimension = static_cast<unsigned>(counts.size()); dimension-- > 0;)
            step(ranges_.indexAtom(dimension), counts[dimension]);
        return ranges_.isInvariant(offset_) ? covered_ : kUnknown;
    }

    Expression reach(BasicBlock* block) { return isReached(block, nullptr) ? covered_ : kUnknown; }

private:
    void require(Expression value, std::int64_t low, std::int64_t high = INT64_MAX) {
        covered_ = e_.guarded(covered_, e_.within(value, low, high));
    }

    /// A loop that does not move the store, as the innermost of a matrix product, covers nothing more.
    void step(unsigned atom, Expression trips) {
        const auto [stride, rest] = offset_.factor(atom);
        offset_ = rest;
        require(trips, 1);
        if (stride.terms.empty())
            return;
        require(ranges_.isInvariant(stride) ? e_.subtract(ranges_.lower(stride), covered_) : kUnknown, 0, 0);
        covered_ = e_.multiply(covered_, trips);
    }

    /// Whether each trip of `loop`, or with none each iteration, comes to `block`, given what this then requires.
    bool isReached(BasicBlock* block, const Loop* loop) {
        const LoopInfo& loops = kernel_.pipeline.get<LoopAnalysis>(body_);
        const auto isCertain = [&] {
            return loop != nullptr
                       ? kernel_.pipeline.get<DominatorTreeAnalysis>(body_).dominates(block, loop->getLoopLatch())
                       : kernel_.pipeline.get<PostDominatorTreeAnalysis>(body_).dominates(block,
                                                                                          &body_.getEntryBlock());
        };
        while (loops.getLoopFor(block) == loop && !isCertain()) {
            BasicBlock* before = block->getSinglePredecessor();
            if (before == nullptr || !isTaken(before, block))
                return false;
            block = before;
        }
        return loops.getLoopFor(block) == loop;
    }

    /// The same for an edge, which may depend on a comparison of the launch's parameters.
    bool isTaken(BasicBlock* from, const BasicBlock* to) {
        const auto* branch = dyn_cast<BranchInst>(from->getTerminator());
        if (branch == nullptr || branch->isUnconditional())
            return branch != nullptr;
        return holds(branch->getCondition(), branch->getSuccessor(0) == to);
    }

    bool holds(Value* condition, bool wanted) {
        using namespace PatternMatch;
        Value* first = nullptr;
        Value* second = nullptr;
        if (wanted ? match(condition, m_LogicalAnd(m_Value(first), m_Value(second)))
                   : match(condition, m_LogicalOr(m_Value(first), m_Value(second))))
            return holds(first, wanted) && holds(second, wanted);
        const auto* test = dyn_cast<ICmpInst>(condition);
        if (test == nullptr || !test->getOperand(0)->getType()->isIntegerTy())
            return false;
        std::array<Expression, 2> sides{};
        for (const unsigned side : {0U, 1U}) {
            const Polynomial value = ranges_.valueOf(test->getOperand(side), {});
            sides.at(side) = ranges_.isInvariant(value) ? ranges_.lower(value) : kUnknown;
            if (test->isUnsigned())
                require(sides.at(side), 0);
        }
        const CmpInst::Predicate relation = wanted ? test->getPredicate() : test->getInversePredicate();
        const Expression over = e_.subtract(sides[0], sides[1]);
        const Expression under = e_.subtract(sides[1], sides[0]);
        if (relation == CmpInst::ICMP_EQ)
            require(over, 0, 0);
        else if (relation == CmpInst::ICMP_NE)
            require(e_.max(over, under), 1);
        else
            require(ICmpInst::isGT(relation) || ICmpInst::isGE(relation) ? over : under,
                    CmpInst::isStrictPredicate(relation) ? 1 : 0);
        return true;
    }

    Kernel& kernel_;
    Expressions& e_;
    Ranges& ranges_;
    Function& body_;
    Polynomial offset_; ///< Without the counters that have been stepped over.
    Expression covered_;
};

} // namespace

Expression bytesFilled(Kernel& kernel, Ranges& ranges, StoreInst& store, ArrayRef<Expression> counts) {
    return store.isSimple() ? Filling(kernel, ranges, store).run(store.getParent(), counts) : kUnknown;
}

Expression conditionToReach(Kernel& kernel, Ranges& ranges, StoreInst& store) {
    return Filling(kernel, ranges, store).reach(store.getParent());
}

} // namespace aira
