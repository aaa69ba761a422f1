#include "device/mapping.hpp"

#include "device/add_dimension.hpp"
#include "device/chunks.hpp"
#include "device/coalescing.hpp"
#include "device/costs.hpp"
#include "device/hoist.hpp"
#include "device/interleaving.hpp"
#include "device/lanes.hpp"
#include "device/running_totals.hpp"
#include "device/sweeps.hpp"
#include "device/tallies.hpp"
#include "device/tiles.hpp"
#include "device/unrolled.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace aira {

using namespace llvm;

namespace {

constexpr size_t kMaxDimensions = 5;

/// Tells LLVM that the groups do not overlap. Returns whether that says anything.
bool separateGroups(Kernel& kernel, Function& body) {
    Origins origins(kernel, body);
    std::vector<MemoryAccess> accesses = memoryAccesses(body);
    llvm::erase_if(accesses, [&](const MemoryAccess& access) { return !origins.mayBeOnHost(access.pointer()); });
    MDBuilder metadata(body.getContext());
    MDNode* domain = metadata.createAnonymousAliasScopeDomain();
    std::map<int, MDNode*> written;
    std::set<int> groups;
    for (const MemoryAccess& access : accesses) {
        const int group = origins.groupOf(access.pointer());
        groups.insert(group);
        if (access.writes && !written.contains(group))
            written[group] = metadata.createAnonymousAliasScope(domain);
    }
    for (const MemoryAccess& access : accesses) {
        Instruction* instruction = access.instruction;
        const int group = origins.groupOf(access.pointer());
        if (isa<MemTransferInst>(instruction) || origins.mayBe(access.pointer(), Origins::Kind::Private))
            continue;
        SmallVector<Metadata*> others;
        for (const auto& [other, scope] : written)
            if (other != group)
                others.push_back(scope);
        instruction->setMetadata(LLVMContext::MD_noalias, MDNode::get(body.getContext(), others));
        instruction->setMetadata(LLVMContext::MD_alias_scope,
                                 written.contains(group) ? MDNode::get(body.getContext(), written[group]) : nullptr);
        if (!written.contains(group) && !instruction->isAtomic())
            instruction->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(body.getContext(), {}));
    }
    return !written.empty() && groups.size() > 1;
}

/// Puts neighbouring threads on neighbouring addresses, as far as any one dimension does.
void chooseFastest(Kernel& kernel, Variant& variant) {
    kernel.pipeline.forget();
    Origins origins(kernel, *variant.body);
    Ranges ranges(kernel, *variant.body, variant.counts);
    const LoopInfo& loops = kernel.pipeline.get<LoopAnalysis>(*variant.body);
    DenseMap<const Instruction*, double> best;
    double least = 0;
    for (unsigned dimension = 0; dimension < variant.counts.size(); ++dimension) {
        DenseMap<const Instruction*, double> scattered;
        double cost = 0;
        for (const MemoryAccess& access : memoryAccesses(*variant.body))
            if (isScattered(access, ranges.indexAtom(dimension), nullptr, origins, ranges)) {
                scattered[access.instruction] += 1;
                cost += staticWeight(access.instruction, loops);
            }
        if (dimension == 0 || cost <= least) {
            least = cost;
            best = std::move(scattered);
            variant.fastest = dimension;
        }
    }
    variant.scattered =
        sumOverIteration(kernel, *variant.body, ranges, [&](const Instruction& i) { return best.lookup(&i); });
}

Variant copyOf(Kernel& kernel) {
    ValueToValueMapTy copies;
    Variant variant;
    variant.body = CloneFunction(kernel.body, copies);
    variant.counts = kernel.counts;
    variant.condition = kernel.expressions.constant(1);
    variant.disjoint = kernel.needsDisjoint;
    return variant;
}

/// The best variant that needs no lanes.
Variant withInnerDimensions(Kernel& kernel) {
    Variant best = copyOf(kernel);
    best.disjoint |= separateGroups(kernel, *best.body);
    if (best.disjoint)
        kernel.image.apart = interleavingCondition(kernel);
    kernel.pipeline.run(
        *best.body,
        "loop-mssa(licm),gvn<no-pre;no-load-pre>,dse,loop-mssa(licm),instcombine<no-verify-fixpoint>,simplifycfg");
    if (best.disjoint && hoistInvariantLoads(kernel, *best.body))
        kernel.pipeline.run(*best.body, "loop-mssa(licm),loop(indvars),instcombine<no-verify-fixpoint>,simplifycfg");
    keepTotalsInRegisters(kernel, *best.body);
    while (best.counts.size() < kMaxDimensions && addDimension(kernel, best))
        ;
    chooseFastest(kernel, best);
    kernel.pipeline.run(*best.body, "loop-simplify,lcssa");
    return best;
}

bool alwaysApplies(const Kernel& kernel, const Variant& variant) {
    return variant.disjoint == kernel.needsDisjoint && !variant.rowsApart &&
           kernel.expressions.constantValue(variant.condition) > 0;
}

/// In place of the tiles, which have another variant behind them; else ahead of the first variant without tiles.
bool addUnrolled(Kernel& kernel, std::vector<Variant>& variants) {
    const bool tiled = variants.front().tile > 1;
    if (std::optional<Variant> unrolled = tiled ? unroll(kernel, variants.front()) : std::nullopt) {
        std::exchange(variants.front(), std::move(*unrolled)).body->eraseFromParent();
        return true;
    }
    const auto untiled = variants.begin() + (tiled ? 1 : 0);
    std::optional<Variant> unrolled = unroll(kernel, *untiled);
    if (unrolled)
        variants.insert(untiled, std::move(*unrolled));
    return unrolled.has_value();
}

} // namespace

std::vector<Variant> mapOntoThreads(Kernel& kernel) {
    std::vector<Variant> variants;
    std::optional<Variant> tiled;
    if (!kernel.followsLists) {
        Variant& best = variants.emplace_back(withInnerDimensions(kernel));
        Variant alone = best.cloned();
        shareAmongLanes(kernel, best);
        for (const Expression count : drop_begin(best.counts, kernel.counts.size()))
            best.scattered =
                kernel.expressions.orElse(kernel.expressions.multiply(best.scattered, count), best.scattered);
        // Loads that go through shared memory are gathered too, and used many times, as in a product with a transpose.
        alone.scattered = best.scattered;
        tiled = tile(kernel, alone);
        if (tiled && best.lanes != kUnknown && !tiled->staged)
            std::exchange(tiled, std::nullopt)->body->eraseFromParent();
        kernel.pipeline.forget();
        alone.body->eraseFromParent();
    }
    if (variants.empty() || !alwaysApplies(kernel, variants.front())) {
        chooseFastest(kernel, variants.emplace_back(copyOf(kernel)));
        variants.back().fallback = variants.size() > 1;
        if (variants.back().fallback)
            shareAmongLanes(kernel, variants.back());
    }
    if (kernel.followsLists)
        tiled = tile(kernel, variants.front());
    kernel.image.innerDimensions = variants.front().counts.size() - kernel.counts.size();
    kernel.image.usesLanes = variants.front().lanes != kUnknown && !tiled;
    const std::optional<Variant> wide = kernel.followsLists ? std::nullopt : widen(kernel, variants.front());
    const std::optional<Variant> fused = kernel.followsLists ? std::nullopt : fuseSweeps(kernel, variants.front());
    if (tiled) {
        kernel.image.tile = tiled->tile;
        kernel.image.staged = tiled->staged;
        variants.insert(variants.begin(), std::move(*tiled));
    } else if (std::optional<Variant> tallied = tally(kernel, variants.front())) {
        variants.insert(variants.begin(), std::move(*tallied));
    }
    kernel.image.unrolled = !kernel.followsLists && addUnrolled(kernel, variants);
    kernel.image.widens = wide.has_value();
    if (wide)
        variants.insert(variants.begin(), *wide);
    for (Variant& variant : variants)
        if (variant.tile == 1)
            restrictToChunk(kernel, variant);
    if (fused)
        variants.push_back(*fused);
    return variants;
}

} // namespace aira
