#pragma once

#include <aira/image.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <optional>
#include <tuple>
#include <vector>

namespace aira {

/// An index into Expressions, or kUnknown.
using Expression = std::int32_t;
inline constexpr Expression kUnknown = AIRA_NONE;

/// The integers that libaira computes from a launch's arguments (see image.h), folded and shared.
///
/// A condition is an expression that holds where it is known and positive.
class Expressions {
public:
    Expression constant(std::int64_t value) { return leaf(AIRA_OP_CONSTANT, value); }
    Expression leaf(aira_op op, std::int64_t value = 0) { return intern({op, kUnknown, kUnknown, value}); }
    Expression slotValue(unsigned slot, std::uint64_t offset, std::uint64_t size);
    Expression load(Expression base, std::int64_t offset, std::uint64_t size);
    Expression objectEnd(Expression address) { return intern({AIRA_OP_OBJECT_END, address, kUnknown, 0}); }

    Expression add(Expression a, Expression b) { return binary(AIRA_OP_ADD, a, b); }
    Expression plus(Expression a, std::int64_t b) { return add(a, constant(b)); }
    Expression multiply(Expression a, Expression b) { return binary(AIRA_OP_MULTIPLY, a, b); }
    Expression times(Expression a, std::int64_t b) { return multiply(a, constant(b)); }
    Expression subtract(Expression a, Expression b) { return add(a, times(b, -1)); }
    Expression divide(Expression a, Expression b) { return binary(AIRA_OP_DIVIDE, a, b); }
    Expression min(Expression a, Expression b) { return binary(AIRA_OP_MIN, a, b); }
    Expression max(Expression a, Expression b) { return binary(AIRA_OP_MAX, a, b); }
    Expression orElse(Expression a, Expression b);

    /// `a`, but unknown outside [low, high].
    Expression within(Expression a, std::int64_t low, std::int64_t high);

    /// `a`, but unknown where `guard` is.
    Expression guarded(Expression a, Expression guard) { return add(a, times(guard, 0)); }

    Expression atMost(Expression a, Expression b) { return plus(subtract(b, a), 1); }
    Expression both(Expression a, Expression b);
    Expression either(Expression a, Expression b);

    [[nodiscard]] const aira_expression& operator[](Expression index) const { return nodes_[index]; }
    [[nodiscard]] std::optional<std::int64_t> constantValue(Expression index) const;

    /// The value that `index` has if `valueOf` gives those that come from the launch.
    [[nodiscard]] std::optional<std::int64_t> evaluate(Expression index,
                                                       llvm::function_ref<std::int64_t(Expression)> valueOf) const;

    /// The slot from which a pointer comes, directly or by way of other pointers.
    [[nodiscard]] std::optional<unsigned> slotOf(Expression pointer) const;

    /// Only the expressions that `roots` need. Renumbers `roots` to match.
    [[nodiscard]] std::vector<aira_expression> compact(const std::vector<Expression*>& roots) const;

private:
    Expression binary(aira_op op, Expression a, Expression b);
    Expression intern(const aira_expression& node);

    std::vector<aira_expression> nodes_;
    std::map<std::tuple<int, int, int, std::int64_t>, Expression> known_;
};

} // namespace aira
