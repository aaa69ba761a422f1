#include "device/pipeline.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>

namespace aira {

using namespace llvm;

struct Pipeline::Managers {
    explicit Managers(TargetMachine* machine) : builder(machine, tuning()), library(Triple("nvptx64-nvidia-cuda")) {
        library.disableAllFunctions();
        functions.registerPass([this] { return TargetLibraryAnalysis(library); });
        builder.registerModuleAnalyses(modules);
        builder.registerCGSCCAnalyses(components);
        builder.registerFunctionAnalyses(functions);
        builder.registerLoopAnalyses(loops);
        builder.crossRegisterProxies(loops, functions, components, modules);
    }

    static PipelineTuningOptions tuning() {
        PipelineTuningOptions options;
        options.LoopVectorization = false;
        options.LoopInterleaving = false;
        return options;
    }

    PassBuilder builder;
    TargetLibraryInfoImpl library;
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager components;
    ModuleAnalysisManager modules;
};

Pipeline::Pipeline(TargetMachine* machine) : managers_(std::make_unique<Managers>(machine)) {
    // Peeling the first trip off `x = i > 0 ? a : b` helps a CPU. Here it leaves a second copy of the body, which one
    // thread of a warp runs while the others wait. The unrolling passes have no switch of their own for it.
    [[maybe_unused]] static const bool failed =
        cl::getRegisteredOptions()["unroll-peel-max-count"]->addOccurrence(0, "", "0");
}

Pipeline::~Pipeline() = default;

FunctionAnalysisManager& Pipeline::functions() {
    return managers_->functions;
}

void Pipeline::forget() {
    managers_->loops.clear();
    managers_->functions.clear();
    managers_->components.clear();
    managers_->modules.clear();
}

void Pipeline::run(Function& function, StringRef passes) {
    forget();
    FunctionPassManager manager;
    cantFail(managers_->builder.parsePassPipeline(manager, passes));
    manager.run(function, managers_->functions);
    forget();
}

void Pipeline::run(Module& module, StringRef passes) {
    forget();
    ModulePassManager manager;
    cantFail(managers_->builder.parsePassPipeline(manager, passes));
    manager.run(module, managers_->modules);
    forget();
}

} // namespace aira
