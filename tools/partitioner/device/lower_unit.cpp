#include "device/lower_unit.hpp"

#include "device/allocations.hpp"
#include "device/arithmetic.hpp"
#include "device/bind.hpp"
#include "device/block_copies.hpp"
#include "device/chunks.hpp"
#include "device/costs.hpp"
#include "device/criticals.hpp"
#include "device/entry.hpp"
#include "device/footprint.hpp"
#include "device/hoist.hpp"
#include "device/inline.hpp"
#include "device/legality.hpp"
#include "device/link_callees.hpp"
#include "device/mapping.hpp"
#include "device/pack_unit.hpp"
#include "device/pointer_choices.hpp"
#include "device/shares.hpp"
#include "device/state.hpp"
#include "device/thread_memory.hpp"
#include "device/trip_counts.hpp"
#include "device/variables.hpp"
#include "features/count.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/StructuralHash.h>
#include <llvm/IR/Verifier.h>

namespace aira {

using namespace llvm;

namespace {

constexpr StringLiteral kTidy = "sroa,early-cse<memssa>,simplifycfg,adce,loop-simplify";

/// LLVM's usual simplification, without what hides that a loop is parallel: no pass here carries a loaded value from
/// one trip to the next, or turns a loop into a call.
constexpr StringLiteral kOptimise =
    "sroa,early-cse<memssa>,jump-threading,correlated-propagation,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm,simple-loop-unswitch),"
    "simplifycfg,instcombine<no-verify-fixpoint>,loop(indvars,loop-deletion,loop-unroll-full),sroa,"
    "gvn<no-pre;no-load-pre>,sccp,instcombine<no-verify-fixpoint>,dse,loop-mssa(licm),adce,simplifycfg,loop-simplify";

/// Turns the outlined iteration into one that depends on nothing but markers and memory.
Verdict isolate(Kernel& kernel, Function& outlined) {
    if (Verdict verdict = bindCaptures(kernel, outlined))
        return verdict;
    if (!inlineCallees(*kernel.body, kernel.pipeline))
        return kernel.obstacle(Cause::TooLarge, "with its callees it has more than 400,000 instructions", nullptr);
    bindGlobalsInCallees(kernel);
    lowerHostCalls(kernel);
    if (Verdict verdict = checkInstructions(kernel))
        return verdict;
    if (Verdict verdict = placeVariables(kernel))
        return verdict;
    kernel.pipeline.run(*kernel.body, kTidy);
    if (Verdict verdict = checkNeutralStarts(kernel))
        return verdict;
    if (Verdict verdict = lowerCriticals(kernel))
        return verdict;
    hoistInvariantLoads(kernel, *kernel.body);
    kernel.pipeline.run(*kernel.body, kTidy);
    return lowerThreadMemory(kernel);
}

void optimise(Kernel& kernel) {
    matchHostArithmetic(*kernel.body);
    if (!kernel.image.obstacle)
        expandBlockCopies(kernel);
    kernel.pipeline.run(*kernel.body, kOptimise);
    if (hoistInvariantLoads(kernel, *kernel.body))
        kernel.pipeline.run(*kernel.body, kOptimise);
    chooseOffsets(*kernel.body);
    kernel.pipeline.forget();
    restoreTripCounts(*kernel.body, kernel.pipeline);
}

Verdict buildVariants(Kernel& kernel, const std::string& entry) {
    if (Verdict verdict = kernel.unit.strict ? checkRounding(kernel) : Verdict())
        return verdict;
    boundPrivateArrays(kernel);
    if (Verdict verdict = describeFootprint(kernel))
        return verdict;
    if (Verdict verdict = checkSharesOnlyRead(kernel))
        return verdict;
    estimateCosts(kernel);
    std::vector<Variant> variants = mapOntoThreads(kernel);
    return buildEntries(kernel, variants, entry);
}

void lowerKernel(Kernel& kernel, Function& outlined, const std::string& entry) {
    KernelImage& image = kernel.image;
    image.obstacle = isolate(kernel, outlined);
    // Features are wanted of kernels that stay on the CPU too.
    for (Argument& argument : outlined.args())
        argument.replaceAllUsesWith(PoisonValue::get(argument.getType()));
    optimise(kernel);
    image.features = countFeatures(*kernel.body, kernel.pipeline.get<BlockFrequencyAnalysis>(*kernel.body), isMarker);
    image.codeHash = StructuralHash(*kernel.body, true);
    if (!image.obstacle)
        image.obstacle = buildVariants(kernel, entry);
    if (!image.obstacle)
        grantFreedoms(kernel);
    kernel.pipeline.forget();
}

KernelImage withoutCode(const KernelPlan& plan) {
    KernelImage image{};
    image.plan = plan;
    image.obstacle = plan.obstacle.value_or(Obstacle{Cause::Unused, "", plan.where, {}});
    return image;
}

std::string entryName(const KernelPlan& plan, size_t number) {
    std::string name = "aira_" + plan.name + "_" + std::to_string(number);
    std::ranges::replace_if(name, [](char character) { return !isAlnum(character); }, '_');
    return name;
}

/// Leaves the entries of `kernels`, and what they use.
void keepEntries(Module& module, ArrayRef<KernelImage> kernels, Pipeline& pipeline) {
    StringSet<> entries;
    for (const KernelImage& kernel : kernels)
        for (const auto& variant : kernel.variants)
            if (!kernel.obstacle)
                entries.insert(variant.name);
    for (GlobalValue& value : module.global_values()) {
        if (auto* object = dyn_cast<GlobalObject>(&value)) {
            object->setComdat(nullptr);
            object->setSection("");
        }
        if (!value.isDeclaration() && !entries.contains(value.getName()))
            value.setLinkage(GlobalValue::InternalLinkage);
    }
    pipeline.run(module, "globaldce");
    StripDebugInfo(module);
}

} // namespace

Expected<LoweredUnit> lowerUnit(const Unit& unit, size_t firstSite, size_t sites, ArrayRef<Unit> program) {
    const ArrayRef plans = ArrayRef(unit.kernels).drop_front(firstSite).take_front(sites);
    LoweredUnit lowered;
    if (all_of(plans, [](const KernelPlan& plan) { return plan.obstacle.has_value(); })) {
        for (const KernelPlan& plan : plans)
            lowered.kernels.push_back(withoutCode(plan));
        return lowered;
    }
    LLVMContext context;
    auto module = parseBitcodeFile(MemoryBufferRef(unit.bitcode, unit.source), context);
    if (!module)
        return module.takeError();
    if (Error error = linkCallees(**module, program))
        return error;
    std::vector<Obstacle> unportable;
    StringSet<> programFunctions;
    for (const Unit& other : program) {
        append_range(unportable, other.unportable);
        programFunctions.insert(other.functions.begin(), other.functions.end());
    }

    Pipeline pipeline;
    for (const auto& [site, plan] : enumerate(plans)) {
        const std::vector<Function*> instances = outlinedIterations(**module, firstSite + site);
        for (Function* outlined : instances) {
            Kernel kernel(unit, plan, pipeline);
            kernel.unportable = unportable;
            kernel.programFunctions = &programFunctions;
            kernel.image.plan = plan;
            kernel.image.instance = outlined->getFnAttribute(kInstanceAttribute).getValueAsString();
            lowerKernel(kernel, *outlined, entryName(plan, lowered.kernels.size()));
            // The only instantiation needs no name, which is as well: compilers spell some signatures differently.
            if (instances.size() == 1)
                kernel.image.instance.clear();
            lowered.kernels.push_back(std::move(kernel.image));
        }
        if (instances.empty())
            lowered.kernels.push_back(withoutCode(plan));
    }
    keepEntries(**module, lowered.kernels, pipeline);
    std::string problems;
    if (raw_string_ostream out(problems); verifyModule(**module, &out))
        return createStringError("the device code of " + unit.source + " is malformed: " + problems);
    raw_string_ostream out(lowered.bitcode);
    WriteBitcodeToFile(**module, out);
    return lowered;
}

} // namespace aira
