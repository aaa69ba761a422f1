#pragma once

#include "device/folds.hpp"
#include "device/variable_cells.hpp"

namespace aira {

/// How the value that an iteration finds in a cell reaches the value that it leaves there.
///
/// It works on a copy of the body in which the variables are registers. Cells are numbered in the order of
/// `variables` and their cells.
class DataFlow {
public:
    DataFlow(Kernel& kernel, llvm::ArrayRef<VariableUse*> variables);
    DataFlow(const DataFlow&) = delete;
    DataFlow& operator=(const DataFlow&) = delete;
    ~DataFlow();

    /// The operation, if the iteration does nothing but fold values into the cell.
    [[nodiscard]] std::optional<Fold> foldOf(int cell) const;

    /// Whether what is found in `cells` decides anything but what is left in them.
    [[nodiscard]] bool leaks(llvm::ArrayRef<int> cells) const;

    /// Whether an iteration that finds `value` in the cell is sure to leave it there.
    [[nodiscard]] bool keeps(int cell, llvm::Constant* value) const;

    struct Best {
        llvm::CmpInst::Predicate better;
        std::vector<int> companions;
    };

    /// Succeeds if the cell keeps a minimum or maximum, and other cells are set just when it is.
    [[nodiscard]] std::optional<Best> bestOf(int cell) const;

private:
    Pipeline& pipeline_;
    llvm::Function* copy_;
    std::map<int, llvm::CallInst*> in_;
    std::map<int, llvm::CallInst*> out_;
};

} // namespace aira
