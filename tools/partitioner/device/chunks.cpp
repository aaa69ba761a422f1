#include "device/chunks.hpp"

#include <llvm/IR/InstIterator.h>

namespace aira {

using namespace llvm;

namespace {

/// Why every iteration must run in the thread that the schedule gives it; empty if none need.
std::string whyTiedToTeam(const Kernel& kernel) {
    if (kernel.plan.fixedTeam)
        return "a pragma fixes its team";
    if (kernel.seesTeam || kernel.shareObstacle)
        return "it can tell its threads apart";
    if (!findMarkers(*kernel.body, Marker::GiveUp).empty())
        return "a launch may have to be undone";
    return "";
}

std::string whyIndivisible(const Kernel& kernel) {
    // Which of two equals is the best, or which write is the last, depends on the order of a thread's iterations.
    if (any_of(kernel.carriers, [](const Carrier& carrier) {
            return carrier.kind == Carrier::Kind::Best || carrier.kind == Carrier::Kind::Latest;
        }))
        return "what it returns depends on the order of its iterations";
    return kernel.plan.divisible ? "" : "its loop has a form that cannot be run in parts";
}

std::string whyWritesMingle(const KernelImage& image) {
    for (const auto& [access, name] : image.accesses) {
        const aira_access* root = &access;
        while (root->through != AIRA_NONE)
            root = &image.accesses[root->through].record;
        if ((access.flags & AIRA_ACCESS_WRITE) != 0 && root->begin == kUnknown)
            return "where it writes '" + name + "' depends on its data";
    }
    return "";
}

/// Atomic instructions are also the locks of critical sections. The CPU merges a reduced array by rewriting all of it.
std::string whyOneAtATime(const Kernel& kernel) {
    const bool shares = any_of(instructions(*kernel.body), [](const Instruction& i) { return i.isAtomic(); }) ||
                        any_of(kernel.plan.captures, [](const Capture& capture) { return capture.elementwise; });
    return shares ? "its iterations update the same memory" : "";
}

} // namespace

Expression chunkStart(Kernel& kernel) {
    return kernel.plan.divisible && !kernel.shareObstacle ? kernel.expressions.leaf(AIRA_OP_FIRST) : kUnknown;
}

std::vector<Expression> chunkCounts(Kernel& kernel, std::vector<Expression> counts) {
    if (chunkStart(kernel) != kUnknown)
        counts.front() = kernel.expressions.min(counts.front(), kernel.expressions.leaf(AIRA_OP_LIMIT));
    return counts;
}

Value* indexInLoop(Kernel& kernel, IRBuilderBase& builder, Value* index) {
    const Expression start = chunkStart(kernel);
    if (start == kUnknown)
        return index;
    // The stub divides no loop that is longer than an `int`, and addresses are simpler where LLVM knows that.
    Value* first = builder.CreateAnd(Kernel::valueOf(builder, start, index->getType()), INT32_MAX);
    return builder.CreateAdd(index, first, "", true, true);
}

void restrictToChunk(Kernel& kernel, Variant& variant) {
    for (CallInst* index : findMarkers(*variant.body, Marker::Index)) {
        if (markerNumber(index, Marker::Index) != 0)
            continue;
        const SmallVector<Use*> uses(make_pointer_range(index->uses()));
        IRBuilder<> builder(index->getNextNode());
        Value* moved = indexInLoop(kernel, builder, index);
        for (Use* use : uses)
            use->set(moved);
    }
    variant.counts = chunkCounts(kernel, variant.counts);
}

void grantFreedoms(Kernel& kernel) {
    KernelImage& image = kernel.image;
    const auto grant = [&](std::string obstacle, std::int32_t flag) {
        if (image.unsplit.empty())
            image.unsplit = std::move(obstacle);
        image.flags |= image.unsplit.empty() ? flag : 0;
    };
    grant(whyTiedToTeam(kernel), AIRA_KERNEL_ANY_TEAM);
    grant(whyIndivisible(kernel), AIRA_KERNEL_DIVISIBLE);
    grant(whyOneAtATime(kernel), 0);
    grant(whyWritesMingle(image), AIRA_KERNEL_SPLITS);
}

} // namespace aira
