#include "device/sample_trips.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/PatternMatch.h>

namespace aira {

using namespace llvm;

namespace {

/// Widths and signs are ignored, since nothing but a guess depends on the result.
class Sampler {
public:
    Sampler(Kernel& kernel, ScalarEvolution& evolution)
        : e_(kernel.expressions), counts_(kernel.counts), evolution_(evolution) {}

    Expression valueOf(const SCEV* value) {
        if (const auto* constant = dyn_cast<SCEVConstant>(value))
            return constant->getAPInt().isSignedIntN(64) ? e_.constant(constant->getAPInt().getSExtValue()) : kUnknown;
        if (isa<SCEVCouldNotCompute>(value) || budget_-- <= 0)
            return kUnknown;
        if (const auto* unknown = dyn_cast<SCEVUnknown>(value))
            return valueOf(unknown->getValue());
        Expression result = valueOf(value->operands().front());
        for (const SCEV* operand :
             isa<SCEVAddRecExpr>(value) ? ArrayRef<const SCEV*>() : value->operands().drop_front())
            result = combine(value, result, valueOf(operand));
        return result;
    }

    bool hasLoaded = false;

private:
    Expression combine(const SCEV* operation, Expression a, Expression b) {
        if (isa<SCEVAddExpr, SCEVMulExpr>(operation))
            return isa<SCEVAddExpr>(operation) ? e_.add(a, b) : e_.multiply(a, b);
        if (isa<SCEVUDivExpr>(operation))
            return e_.divide(a, b);
        return isa<SCEVSMaxExpr, SCEVUMaxExpr>(operation) ? e_.max(a, b) : e_.min(a, b);
    }

    Expression valueOf(Value* value) {
        using namespace PatternMatch;
        if (const auto expression = markerNumber(value, Marker::Value))
            return *expression;
        if (const auto dimension = markerNumber(value, Marker::Index))
            return *dimension < std::ssize(counts_) ? e_.divide(counts_[*dimension], e_.constant(2)) : e_.constant(0);
        Value* operand = nullptr;
        if (std::uint64_t bits = 0; match(value, m_AShr(m_Value(operand), m_ConstantInt(bits))) && bits < 63)
            return e_.divide(valueOf(evolution_.getSCEV(operand)), e_.constant(std::int64_t{1} << bits));
        if (std::uint64_t size = 0; match(value, m_SDiv(m_Value(operand), m_ConstantInt(size))))
            return e_.divide(valueOf(evolution_.getSCEV(operand)), e_.constant(static_cast<std::int64_t>(size)));
        // Numbers may be a kernel's results, which the host would have to fetch. It reads tables of pointers anyway.
        if (!value->getType()->isPointerTy() || !match(value, m_Load(m_Value(operand))))
            return kUnknown;
        hasLoaded = true;
        const Expression address = valueOf(evolution_.getSCEV(operand));
        return address != kUnknown ? e_.load(address, 0, sizeof(void*)) : kUnknown;
    }

    Expressions& e_;
    ArrayRef<Expression> counts_;
    ScalarEvolution& evolution_;
    int budget_ = 100;
};

} // namespace

Expression sampleTrips(Kernel& kernel, const Loop& loop) {
    ScalarEvolution& evolution = kernel.pipeline.get<ScalarEvolutionAnalysis>(*loop.getHeader()->getParent());
    Sampler sampler(kernel, evolution);
    const Expression last = sampler.valueOf(evolution.getSymbolicMaxBackedgeTakenCount(&loop));
    Expressions& e = kernel.expressions;
    return sampler.hasLoaded ? e.within(e.plus(last, 1), 1, INT32_MAX) : kUnknown;
}

} // namespace aira
