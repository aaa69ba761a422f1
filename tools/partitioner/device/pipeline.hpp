#pragma once

#include <llvm/IR/PassManager.h>

#include <memory>

namespace llvm {
class TargetMachine;
}

namespace aira {

/// LLVM's passes and analyses. No pass here may introduce a call of the C library, which devices do not have.
class Pipeline {
public:
    explicit Pipeline(llvm::TargetMachine* machine = nullptr);
    Pipeline(const Pipeline&) = delete;
    Pipeline& operator=(const Pipeline&) = delete;
    ~Pipeline();

    /// `passes` is in the syntax of `opt -passes`. Analyses are computed afresh.
    void run(llvm::Function& function, llvm::StringRef passes);
    void run(llvm::Module& module, llvm::StringRef passes);

    /// The result lasts until the next call of `run` or `forget`.
    template <class Analysis>
    typename Analysis::Result& get(llvm::Function& function) {
        return functions().getResult<Analysis>(function);
    }

    /// Drops all analyses. Call it after changing a function.
    void forget();

private:
    llvm::FunctionAnalysisManager& functions();

    struct Managers;
    std::unique_ptr<Managers> managers_;
};

} // namespace aira
