#include "device/trip_counts.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace aira {

using namespace llvm;

namespace {

/// Compares the whole counter instead, with the first of its values whose low half matches.
void compareWhole(const Loop& loop, ScalarEvolution& evolution) {
    using namespace PatternMatch;
    ICmpInst* test = loop.isLoopSimplifyForm() && loop.isRotatedForm() ? loop.getLatchCmpInst() : nullptr;
    Value* counter = nullptr;
    const auto* limit = test != nullptr ? dyn_cast<ConstantInt>(test->getOperand(1)) : nullptr;
    if (limit == nullptr || !test->isEquality() || !test->hasOneUse() || !limit->getType()->isIntegerTy(64) ||
        !limit->getValue().isIntN(32) ||
        !match(test->getOperand(0), m_And(m_Value(counter), m_SpecificInt(UINT32_MAX))))
        return;
    const auto* walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(counter));
    const BasicBlock* ifEqual =
        loop.getLoopLatch()->getTerminator()->getSuccessor(test->getPredicate() == ICmpInst::ICMP_EQ ? 0 : 1);
    if (walk == nullptr || walk->getLoop() != &loop || loop.contains(ifEqual))
        return;
    const SCEV* step = walk->getStepRecurrence(evolution);
    if (!step->isOne() && !step->isAllOnesValue())
        return;
    const SCEV* ahead =
        evolution.getMulExpr(step, evolution.getMinusSCEV(evolution.getConstant(limit->getValue()), walk->getStart()));
    const SCEV* trips = evolution.getZeroExtendExpr(
        evolution.getTruncateExpr(ahead, Type::getInt32Ty(test->getContext())), limit->getType());
    const SCEV* last = evolution.getAddExpr(walk->getStart(), evolution.getMulExpr(step, trips));
    SCEVExpander expander(evolution, test->getDataLayout(), "");
    Instruction* before = loop.getLoopPreheader()->getTerminator();
    if (!expander.isSafeToExpandAt(last, before))
        return;
    test->setOperand(1, expander.expandCodeFor(last, nullptr, before));
    test->setOperand(0, counter);
}

} // namespace

void restoreTripCounts(Function& body, Pipeline& pipeline) {
    for (const Loop* loop : pipeline.get<LoopAnalysis>(body).getLoopsInPreorder())
        compareWhole(*loop, pipeline.get<ScalarEvolutionAnalysis>(body));
    pipeline.forget();
}

} // namespace aira
