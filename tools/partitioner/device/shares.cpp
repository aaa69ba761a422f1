#include "device/shares.hpp"

namespace aira {

using namespace llvm;

Verdict launchByShares(Kernel& kernel) {
    if (!kernel.shareObstacle)
        return std::nullopt;
    const KernelPlan& plan = kernel.plan;
    const bool allOwn = all_of(kernel.carriers, [&](const Carrier& carrier) {
        return carrier.kind != Carrier::Kind::Declared && all_of(carrier.cells, [&](const Cell& cell) {
                   return plan.captures[cell.slot].sharing == Sharing::ThreadPrivate;
               });
    });
    if (plan.kind != SiteKind::TeamLoop || !plan.evenShares || kernel.seesTeam || !allOwn)
        return kernel.shareObstacle;

    Expressions& e = kernel.expressions;
    for (CallInst* index : findMarkers(*kernel.body, Marker::Index)) {
        const SmallVector<Use*> uses(make_pointer_range(index->uses()));
        IRBuilder<> builder(index->getNextNode());
        Value* first = Kernel::valueOf(builder, e.leaf(AIRA_OP_FIRST), index->getType());
        Value* moved = builder.CreateAdd(index, first, "", true, true);
        for (Use* use : uses)
            use->set(moved);
    }
    kernel.counts = {e.leaf(AIRA_OP_ITERATIONS)};
    kernel.image.flags |= AIRA_KERNEL_BY_SHARES;
    return std::nullopt;
}

Verdict checkSharesOnlyRead(const Kernel& kernel) {
    const bool writes = any_of(kernel.image.accesses,
                               [](const auto& access) { return (access.record.flags & AIRA_ACCESS_WRITE) != 0; });
    return writes ? kernel.shareObstacle : std::nullopt;
}

} // namespace aira
