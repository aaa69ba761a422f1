#pragma once

#include "device/kernel.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace aira {

/// One way to run a kernel: a copy of its body, and how that is spread over a device's threads.
struct Variant {
    llvm::Function* body = nullptr;
    bool disjoint = false;
    bool rowsApart = false;         ///< It needs AIRA_VARIANT_ROWS_APART.
    std::vector<Expression> counts; ///< The kernel's own dimensions, then one for each inner loop that became one.
    unsigned fastest = 0;           ///< The dimension in which neighbouring threads differ.
    Expression lanes = kUnknown;    ///< How many threads share the inner loops of one item, if they do.
    std::vector<llvm::WeakVH> commonArrays; ///< Private arrays of which those threads have one between them.
    Expression condition = kUnknown;
    Expression scattered = kUnknown;
    Expression scratchBytes = kUnknown;
    unsigned tile = 1;            ///< How many of the next variant's items each of its own stands for.
    std::int32_t enoughItems = 0; ///< As in aira_variant.
    bool staged = false;          ///< See stages.hpp.
    bool unrolled = false;        ///< See unrolled.hpp.
    bool longLoops = false;       ///< Its lanes share loops of known length, which gain more from registers.
    int cellBytes = 0;            ///< Where it fuses sweeps: see sweeps.hpp.
    bool clamps = false;          ///< Beyond its edges, such a grid repeats them.
    bool lanesSumReals = false;
    bool guessesLanes = false; ///< See AIRA_VARIANT_ANY_LANES.
    bool forFew = false;       ///< See AIRA_VARIANT_FOR_FEW.
    bool tallies = false;      ///< See tallies.hpp.
    bool fallback = false;     ///< Seldom needed, so it is left to the driver to assemble.

    /// With a body of its own.
    [[nodiscard]] Variant cloned() const {
        llvm::ValueToValueMapTy copies;
        Variant copy = *this;
        copy.body = llvm::CloneFunction(body, copies);
        return copy;
    }
};

/// A variant with tiles has no more than this, so that 32 bits are enough to number them.
inline constexpr std::int64_t kMaxTiles = INT32_MAX;

/// How many threads it can keep busy.
inline Expression itemsOf(const Variant& variant, Expressions& expressions) {
    Expression items = variant.lanes == kUnknown ? expressions.constant(1) : variant.lanes;
    for (const Expression count : variant.counts)
        items = expressions.multiply(items, count);
    return items;
}

} // namespace aira
