#include "device/unrolled.hpp"

#include "device/forwarding.hpp"
#include "device/origins.hpp"
#include "device/ranges.hpp"

#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <cmath>

namespace aira {

using namespace llvm;

namespace {

constexpr std::int64_t kShortLoopTrips = 32;
constexpr double kMaxWrittenOut = 40'000; ///< Instructions, before those that are saved go.
constexpr unsigned kMaxKept = 6000;
constexpr double kMostAccessesLeft = 0.6;

/// An upper bound on its instructions once written out; infinite if a loop's trips are not few and fixed.
double sizeWrittenOut(const Loop& loop, Ranges& ranges, const Expressions& e) {
    const auto trips = e.constantValue(ranges.tripsOf(&loop));
    if (!trips || *trips > kShortLoopTrips)
        return HUGE_VAL;
    double size = 0;
    for (const BasicBlock* block : loop.blocks())
        if (none_of(loop, [&](const Loop* inner) { return inner->contains(block); }))
            size += static_cast<double>(block->size());
    for (const Loop* inner : loop)
        size += sizeWrittenOut(*inner, ranges, e);
    return size * static_cast<double>(*trips);
}

/// Whether two of its accesses may well be to one place. That is so within a tile, and where it updates memory.
bool mayRepeatAccesses(const Loop& loop, ArrayRef<MemoryAccess> accesses, bool tiled) {
    return any_of(accesses, [&](const MemoryAccess& access) {
        return isa<LoadInst>(access.instruction) && loop.contains(access.instruction) &&
               (tiled || access.instruction->getMetadata(LLVMContext::MD_alias_scope) != nullptr);
    });
}

/// The headers of the loops in the outermost nests that are worth a try.
std::vector<BasicBlock*> chooseLoops(Kernel& kernel, const Variant& variant) {
    kernel.pipeline.forget();
    Ranges ranges(kernel, *variant.body, variant.counts);
    const std::vector<MemoryAccess> accesses = memoryAccesses(*variant.body);
    const LoopInfo& loops = kernel.pipeline.get<LoopAnalysis>(*variant.body);
    std::vector<BasicBlock*> headers;
    double total = 0;
    for (const Loop* loop : loops.getLoopsInPreorder()) {
        if (loop->isOutermost() || !is_contained(headers, loop->getParentLoop()->getHeader())) {
            const double size = sizeWrittenOut(*loop, ranges, kernel.expressions);
            if (total + size > kMaxWrittenOut || !mayRepeatAccesses(*loop, accesses, variant.tile > 1))
                continue;
            total += size;
        }
        headers.push_back(loop->getHeader());
    }
    return headers;
}

void askForFullUnrolling(Loop& loop) {
    LLVMContext& context = loop.getHeader()->getContext();
    loop.setLoopID(makePostTransformationMetadata(
        context, nullptr, {}, MDNode::get(context, MDString::get(context, "llvm.loop.unroll.full"))));
}

} // namespace

std::optional<Variant> unroll(Kernel& kernel, const Variant& from) {
    if (from.lanes != kUnknown || from.staged || from.tallies || from.fallback)
        return std::nullopt;
    const std::vector<BasicBlock*> headers = chooseLoops(kernel, from);
    if (headers.empty())
        return std::nullopt;

    Variant variant = from;
    ValueToValueMapTy copies;
    Function& body = *(variant.body = CloneFunction(from.body, copies));
    for (BasicBlock* header : headers)
        askForFullUnrolling(*kernel.pipeline.get<LoopAnalysis>(body).getLoopFor(cast<BasicBlock>(copies[header])));
    kernel.pipeline.run(body, "loop(loop-unroll-full),simplifycfg,early-cse");
    const auto before = static_cast<double>(memoryAccesses(body).size());
    variant.condition = kernel.expressions.both(variant.condition, forwardThroughRegisters(kernel, variant));
    kernel.pipeline.run(body, "adce,early-cse");
    variant.unrolled = true;
    if (variant.condition != kUnknown && body.getInstructionCount() <= kMaxKept &&
        static_cast<double>(memoryAccesses(body).size()) <= kMostAccessesLeft * before)
        return variant;
    body.eraseFromParent();
    return std::nullopt;
}

} // namespace aira
