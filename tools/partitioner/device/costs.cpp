#include "device/costs.hpp"

#include "device/control_flow.hpp"
#include "device/host_costs.hpp"
#include "device/inline.hpp"
#include "device/origins.hpp"
#include "device/sample_trips.hpp"
#include "features/count.hpp"

#include <llvm/Analysis/BlockFrequencyInfo.h>

#include <cmath>

namespace aira {

using namespace llvm;

namespace {

constexpr std::int64_t kUnknownTrips = 16;
constexpr double kMathCallWeight = 20; ///< In ordinary instructions.

class Summer {
public:
    Summer(Kernel& kernel, Function& body, Ranges& ranges, function_ref<double(Instruction&)> weight,
           std::int64_t leastTrips)
        : kernel_(kernel), body_(body), ranges_(ranges), weight_(weight), leastTrips_(leastTrips),
          loops_(kernel.pipeline.get<LoopAnalysis>(body)),
          frequencies_(kernel.pipeline.get<BlockFrequencyAnalysis>(body)) {}

    /// One trip of `loop`; of the whole body if it is null.
    Expression sum(const Loop* loop) {
        Expressions& e = kernel_.expressions;
        const BasicBlock* header = loop != nullptr ? loop->getHeader() : &body_.getEntryBlock();
        double own = 0;
        for (BasicBlock& block : body_)
            if (loops_.getLoopFor(&block) == loop)
                for (Instruction& instruction : block)
                    own += share(&block, header) * weight_(instruction);
        Expression total = e.constant(std::llround(std::ceil(own)));
        if (loop != nullptr && leastTrips_ > 0 && own > 0)
            total = e.multiply(total, e.min(e.divide(tripsOf(loop), e.constant(leastTrips_)), e.constant(1)));
        for (const Loop* inner : loop != nullptr ? loop->getSubLoops() : loops_.getTopLevelLoops()) {
            const Expression body = sum(inner);
            if (e.constantValue(body) == 0)
                continue;
            Expression all = e.multiply(tripsOf(inner), body);
            if (inner->getLoopPredecessor() != nullptr && !runsInEveryIteration(inner->getHeader(), kernel_.pipeline))
                all = e.divide(all,
                               e.constant(std::llround(1 / std::max(share(inner->getLoopPredecessor(), header), 0.5))));
            total = e.add(total, all);
        }
        return total;
    }

private:
    Expression tripsOf(const Loop* loop) {
        Expressions& e = kernel_.expressions;
        return e.orElse(e.orElse(e.max(ranges_.tripsOf(loop), e.constant(0)), sampleTrips(kernel_, *loop)),
                        e.constant(kUnknownTrips));
    }

    [[nodiscard]] double share(const BasicBlock* block, const BasicBlock* header) const {
        const auto frequency = [&](const BasicBlock* b) {
            return static_cast<double>(frequencies_.getBlockFreq(b).getFrequency());
        };
        return std::min(1.0, frequency(block) / std::max(1.0, frequency(header)));
    }

    Kernel& kernel_;
    Function& body_;
    Ranges& ranges_;
    function_ref<double(Instruction&)> weight_;
    std::int64_t leastTrips_;
    const LoopInfo& loops_;
    const BlockFrequencyInfo& frequencies_;
};

} // namespace

Expression sumOverIteration(Kernel& kernel, Function& body, Ranges& ranges, function_ref<double(Instruction&)> weight,
                            std::int64_t leastTrips) {
    return kernel.expressions.orElse(Summer(kernel, body, ranges, weight, leastTrips).sum(nullptr),
                                     kernel.expressions.constant(std::int64_t{1} << 50));
}

void estimateCosts(Kernel& kernel) {
    Function& body = *kernel.body;
    kernel.pipeline.forget();
    Ranges ranges(kernel, body, kernel.counts);
    Origins origins(kernel, body);
    DenseMap<const Instruction*, double> bytes;
    for (const MemoryAccess& access : memoryAccesses(body))
        if (const auto* length = dyn_cast<ConstantInt>(access.length); origins.mayBeOnHost(access.pointer()))
            bytes[access.instruction] +=
                length != nullptr ? static_cast<double>(length->getZExtValue()) : 8.0 * kUnknownTrips;

    KernelImage& image = kernel.image;
    if (any_of(kernel.pipeline.get<LoopAnalysis>(body).getLoopsInPreorder(),
               [&](const Loop* loop) { return ranges.shortensAlong(loop, 0); }))
        image.flags |= AIRA_KERNEL_TAPERS;
    image.instructions = sumOverIteration(kernel, body, ranges, [](const Instruction& i) {
        return isMathCall(i) ? kMathCallWeight : static_cast<double>(!isMarker(&i) && !isFree(i));
    });
    image.floatOperations = sumOverIteration(kernel, body, ranges, [](const Instruction& i) {
        return isMathCall(i) ? kMathCallWeight : floatOperationsIn(i);
    });
    image.memoryBytes = sumOverIteration(kernel, body, ranges, [&](const Instruction& i) { return bytes.lookup(&i); });
    estimateHostCosts(kernel, origins, ranges);
}

} // namespace aira
