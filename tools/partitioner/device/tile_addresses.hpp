#pragma once

#include "device/jam.hpp"
#include "device/ranges.hpp"
#include "device/variant.hpp"

namespace aira {

/// Gives a tile's accesses their addresses as distances from one another.
///
/// Left to itself, each item would work out each address anew, in `int` arithmetic that LLVM cannot see through. With
/// distances, most become the constant part of an instruction, and items that load the same value are seen to.
class TileAddresses {
public:
    /// `steps` is how far apart the items are on each side. Adds what it relies on to the variant's condition.
    TileAddresses(Kernel& kernel, Variant& variant, const Jam& jam, Jam::Dimensions dimensions, Jam::Lengths steps);

    void rewrite(const Jam::Access& access);

    /// How a load moves through memory with the items on one side, and with the trips of a loop.
    struct Walk {
        Expression positionBytes = kUnknown;
        Expression tripBytes = kUnknown;
        bool tripsAreCloser = false;
    };

    /// If it does so evenly. Only before the body has changed.
    std::optional<Walk> walkOf(const llvm::LoadInst& load, const llvm::Loop& loop, size_t side);

private:
    using Terms = std::map<Monomial, std::int64_t>;

    struct Address {
        const llvm::Value* base = nullptr;
        Polynomial varying;
        Polynomial fixed;
        std::array<std::optional<Polynomial>, Jam::kSides> strides; ///< From one index to the next, where that is even.
    };
    struct Anchor {
        llvm::Value* pointer = nullptr;
        Polynomial fixed;
    };

    std::optional<Polynomial> strideOf(const Polynomial& offset, const llvm::Value* base, const Jam& jam, size_t side,
                                       unsigned dimension);

    llvm::ScalarEvolution& evolution_;
    Jam::Lengths steps_;
    Ranges ranges_; ///< Once the body has changed, good only for parameters.
    llvm::DenseMap<const llvm::Instruction*, Address> addresses_;
    std::map<std::tuple<const llvm::BasicBlock*, const llvm::Value*, Terms, Jam::Lengths>, Anchor> anchors_;
};

} // namespace aira
