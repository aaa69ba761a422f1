#pragma once

#include "device/variable_cells.hpp"

namespace aira {

/// What a cell that the body writes is to the iterations.
enum class Role : std::uint8_t {
    Temporary, ///< Each writes it before it reads it.
    Checked,   ///< The same, as far as can be told; an iteration that finds otherwise gives up.
    Carried,   ///< They accumulate into it, or compete for it.
};

using CellKey = std::pair<unsigned, std::uint64_t>;
inline CellKey keyOf(const Cell& cell) {
    return {cell.slot, cell.offset};
}

struct Roles {
    std::set<unsigned> atomic;            ///< Given: the variables whose updates were atomic in the source.
    std::map<CellKey, Role> cells;        ///< Of all written cells but those of declared reductions.
    std::set<unsigned> scratchReductions; ///< Declared as reductions, but used as temporaries and never read after.
    std::map<CellKey, std::optional<Fold>> folds; ///< What the body does to the cells of declared reductions.
};

/// The one integer that a cell is ever set to, if nothing reads it; else null.
llvm::ConstantInt* flagValue(const CellUse& use);

/// Whether the variable can be taken apart into cells that each iteration holds in registers.
bool livesInRegisters(const KernelPlan& plan, const VariableUse& variable);

/// False where a user's combiner plainly does one thing to a cell, and the body another.
bool agreesWithCombiner(const Carrier& carrier, const Cell& cell, const Roles& roles);

/// Finds the role of each written cell of `variables`, and adds to `kernel` a carrier for whatever must come back.
Verdict assignRoles(Kernel& kernel, const std::vector<VariableUse*>& variables, Roles& roles);

} // namespace aira
