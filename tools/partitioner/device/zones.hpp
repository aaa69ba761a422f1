/// Reads subscripts that treat a grid's edges apart, such as `i > 0 ? i - 1 : i` or `max(i - 1, 0)`.
///
/// LLVM gives these a dozen forms. But in each *zone* of a dimension, which is its first index, its last, or all
/// between, every choice goes one way, and what is left is a polynomial. Which way is guessed from an everyday size,
/// and each launch checks the guess.
#pragma once

#include "device/ranges.hpp"
#include "device/variant.hpp"

namespace aira {

class Zones {
public:
    enum class Zone : std::uint8_t { First, Middle, Last };
    using Place = std::array<Zone, 2>; ///< By dimension.
    static constexpr Place kMiddle{Zone::Middle, Zone::Middle};

    /// For a body of one block, in up to two dimensions.
    Zones(Kernel& kernel, const Variant& variant, Ranges& ranges);

    /// What `value` is in `place`: itself, or new instructions without its choices. Null if one cannot be told.
    llvm::Value* resolve(llvm::Value* value, Place place);
    /// Makes it a part of the condition that `value` is 0 throughout `place`. False if the grid's size rules that out.
    [[nodiscard]] bool requireZero(const Polynomial& value, Place place);

    /// Under which all that has been said holds.
    [[nodiscard]] Expression condition();

private:
    llvm::Value* choose(llvm::CmpInst::Predicate relation, llvm::Value* left, llvm::Value* right, llvm::Value* ifTrue,
                        llvm::Value* ifFalse, Place place);
    std::optional<bool> decide(llvm::CmpInst::Predicate relation, llvm::Value* left, llvm::Value* right, Place place);
    /// At an everyday size. `bound` stands for whatever is no size of the grid.
    [[nodiscard]] std::optional<std::int64_t> guess(Expression value, std::int64_t bound) const;
    /// The least and the greatest, as guessed.
    [[nodiscard]] std::pair<int, int> signsOf(const std::set<Expression>& values, std::int64_t bound) const;
    std::set<Expression> atCorners(const Polynomial& value, Place place);

    Expressions& e_;
    Ranges& ranges_;
    std::vector<Expression> counts_;
    std::vector<Polynomial> lasts_; ///< The last index in each dimension.
    std::set<Expression> sizes_;    ///< What the counts are made of.
    std::set<Expression> conditions_;
    std::set<Expression> guards_;
    std::map<std::pair<llvm::Value*, Place>, llvm::Value*> resolved_;
};

} // namespace aira
