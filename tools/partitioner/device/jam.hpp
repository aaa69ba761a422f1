#pragma once

#include "device/folds.hpp"

namespace aira {

/// Runs several items in one thread, in step: each instruction once for every item that gives it other operands.
///
/// The items form a tile, with up to two sides. What does not vary along a side is computed once for all items on it,
/// which is where a matrix product finds its reuse. The items must all take the same path.
///
/// A tile that overhangs its dimension repeats its first item there. That is harmless, because the two load the same
/// values and then store the same values; their contributions to results are left out.
class Jam {
public:
    static constexpr size_t kSides = 2;
    using Dimensions = std::array<std::optional<unsigned>, kSides>;
    using Lengths = std::array<unsigned, kSides>;

    /// One item along a side.
    struct Position {
        llvm::Value* index = nullptr;
        llvm::Value* exists = nullptr;
    };

    /// Fails if items that differ in these dimensions may take different paths, or if one cannot be repeated.
    static std::optional<Jam> analyse(llvm::Function& body, Dimensions dimensions);

    /// How many times a tile of this shape has `value`.
    [[nodiscard]] unsigned copiesOf(const llvm::Value* value, Lengths lengths) const;

    /// Replaces the sides' Marker::Index by `positions`, which must dominate them.
    void apply(const std::array<std::vector<Position>, kSides>& positions);

private:
    bool findFolds();
    void spread(llvm::Value* source, unsigned sides);
    [[nodiscard]] bool canRepeat(const llvm::Instruction& instruction) const;

    llvm::Function* body_ = nullptr;
    Dimensions dimensions_;
    std::vector<llvm::Instruction*> varying_;
    llvm::DenseMap<const llvm::Value*, unsigned> sides_; ///< A bit for each along which the value varies.
    std::map<int, Fold> folds_;                          ///< By the field of the state.
};

} // namespace aira
