#include "device/profile.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

#include <map>

namespace aira {

using namespace llvm;

namespace {

using Place = std::tuple<StringRef, unsigned, unsigned, unsigned>;

void forEachBranch(Module& module, function_ref<void(Instruction&, const Place&)> visit) {
    for (Function& function : module)
        for (BasicBlock& block : function)
            if (Instruction* branch = block.getTerminator(); branch->getNumSuccessors() > 1 && branch->getDebugLoc()) {
                const DILocation* place = branch->getDebugLoc();
                visit(*branch,
                      {place->getFilename(), place->getLine(), place->getColumn(), branch->getNumSuccessors()});
            }
}

} // namespace

void copyBranchWeights(Module& from, Module& to) {
    std::map<Place, MDNode*> weights;
    forEachBranch(from, [&](const Instruction& branch, const Place& place) {
        if (MDNode* found = branch.getMetadata(LLVMContext::MD_prof))
            weights.try_emplace(place, found);
    });
    forEachBranch(to, [&](Instruction& branch, const Place& place) {
        if (const auto found = weights.find(place); found != weights.end())
            branch.setMetadata(LLVMContext::MD_prof, found->second);
    });
}

} // namespace aira
