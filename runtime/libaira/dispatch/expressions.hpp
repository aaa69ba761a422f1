#pragma once

#include <aira/image.h>
#include <aira/stub.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace aira {

/// An expression's value; empty if unknown.
using Value = std::optional<std::int64_t>;

/// Some of the outermost loop's trips.
struct Chunk {
    std::uint64_t first = 0;
    std::uint64_t trips = INT64_MAX;

    [[nodiscard]] std::uint64_t end() const { return first + trips; }
    friend bool operator==(const Chunk&, const Chunk&) = default;
};

/// Everything that expressions can ask about.
struct ExpressionInputs {
    const aira_loop& loop;
    int team; ///< That the loop has, or would have, on the CPU.
    std::span<const aira_global> globals;
    Value (*load)(std::uintptr_t address, std::size_t bytes);
    Value (*objectEnd)(std::uintptr_t address);
    Chunk chunk{};
    /// If not empty, the values for the whole loop. They stand in for `loop` and for memory, which may have changed.
    std::span<const Value> whole{};
};

/// The values of a kernel's expressions in one launch.
class Values {
public:
    Values(std::span<const aira_expression> expressions, const ExpressionInputs& inputs);

    /// Unknown for AIRA_NONE.
    [[nodiscard]] const Value& operator[](std::int32_t index) const {
        return index >= 0 && static_cast<std::size_t>(index) < values_.size() ? values_[index] : kUnknown;
    }
    /// For counts and sizes: 0 if unknown or negative.
    [[nodiscard]] std::uint64_t count(std::int32_t index) const;

    [[nodiscard]] std::span<const Value> all() const { return values_; }

private:
    static constexpr Value kUnknown{};

    std::vector<Value> values_;
};

/// Only the expressions that `root` depends on, renumbered, with `root` last. A launch that stays on the CPU needs
/// one figure, and cannot afford the rest.
std::vector<aira_expression> slice(std::span<const aira_expression> expressions, std::int32_t root);

} // namespace aira
