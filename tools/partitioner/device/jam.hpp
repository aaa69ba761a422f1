#pragma once

#include "device/folds.hpp"

namespace aira {

/// Runs several items in one thread, in step: each instruction once for every item that gives it other operands.
///
/// The items form a tile, with up to two sides. What does not vary along a side is computed once for all items on it,
/// which is where a matrix product finds its reuse. The items must all take the same path.
///
/// A tile that would overhang its dimension is moved back, onto items of another tile. It runs those as well, but
/// leaves out their stores and contributions. What it loads for them may be half updated, and so must lead to nothing
/// else.
class Jam {
public:
    static constexpr size_t kSides = 2;
    using Dimensions = std::array<std::optional<unsigned>, kSides>;
    using Lengths = std::array<unsigned, kSides>;

    /// One item along a side.
    struct Position {
        llvm::Value* index = nullptr;
        llvm::Value* own = nullptr; ///< False where it is another tile's.
    };

    /// One item's copy of a load or store.
    struct Access {
        const llvm::Instruction* original = nullptr;
        llvm::Instruction* copy = nullptr;
        Lengths place{};
    };

    /// Fails if items that differ in these dimensions may take different paths, or if one cannot be repeated.
    static std::optional<Jam> analyse(llvm::Function& body, Dimensions dimensions);

    /// How many times a tile of this shape has `value`.
    [[nodiscard]] unsigned copiesOf(const llvm::Value* value, Lengths lengths) const;

    [[nodiscard]] bool varies(const llvm::Value* value, size_t side) const {
        return (sides_.lookup(value) & (1U << side)) != 0;
    }

    /// Replaces the sides' Marker::Index by `positions`, which must dominate them. `visit` sees the accesses that vary,
    /// in the order in which they stand in each block.
    void apply(const std::array<std::vector<Position>, kSides>& positions,
               llvm::function_ref<void(const Access&)> visit);

private:
    bool findFolds();
    [[nodiscard]] bool reliesOnWrittenData() const;
    void spread(llvm::Value* source, unsigned sides);
    [[nodiscard]] bool canRepeat(const llvm::Instruction& instruction) const;

    llvm::Function* body_ = nullptr;
    Dimensions dimensions_;
    std::vector<llvm::Instruction*> varying_;
    llvm::DenseMap<const llvm::Value*, unsigned> sides_; ///< A bit for each along which the value varies.
    std::map<int, Fold> folds_;                          ///< By the field of the state.
};

} // namespace aira
