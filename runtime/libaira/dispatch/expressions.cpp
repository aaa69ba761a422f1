#include "dispatch/expressions.hpp"

#include <algorithm>
#include <cstring>

namespace aira {
namespace {

int operandCount(std::int32_t op) {
    if (op <= AIRA_OP_GLOBAL || op >= AIRA_OP_TEAM)
        return 0;
    return op == AIRA_OP_LOAD || op == AIRA_OP_OBJECT_END ? 1 : 2;
}

template <class Integer>
Value readAs(const std::byte* bytes) {
    Integer value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

Value readSigned(const std::byte* bytes, std::int32_t size) {
    switch (size) {
    case 1:
        return readAs<std::int8_t>(bytes);
    case 2:
        return readAs<std::int16_t>(bytes);
    case 4:
        return readAs<std::int32_t>(bytes);
    case 8:
        return readAs<std::int64_t>(bytes);
    default:
        return {};
    }
}

Value addressOf(const void* pointer) {
    return pointer != nullptr ? Value(reinterpret_cast<std::intptr_t>(pointer)) : Value();
}

/// False if the result is unknown.
bool combine(const aira_expression& expression, std::int64_t a, std::int64_t b, std::int64_t& result) {
    switch (expression.op) {
    case AIRA_OP_ADD:
        return !__builtin_add_overflow(a, b, &result);
    case AIRA_OP_MULTIPLY:
        return !__builtin_mul_overflow(a, b, &result);
    case AIRA_OP_DIVIDE:
        if (b == 0 || (a == INT64_MIN && b == -1))
            return false;
        result = a / b;
        return true;
    case AIRA_OP_MIN:
        result = std::min(a, b);
        return true;
    case AIRA_OP_MAX:
        result = std::max(a, b);
        return true;
    case AIRA_OP_WITHIN: {
        std::int64_t distance = 0;
        result = a;
        return !__builtin_sub_overflow(a, b, &distance) && distance >= 0 && distance <= expression.value;
    }
    default:
        return false;
    }
}

/// An expression that reads the launch or memory. `address` is its first operand.
Value read(const aira_expression& expression, const Value& address, const ExpressionInputs& inputs) {
    switch (expression.op) {
    case AIRA_OP_ITERATIONS:
        return inputs.loop.iterations <= INT64_MAX ? Value(inputs.loop.iterations) : Value();
    case AIRA_OP_TEAM:
        return inputs.team;
    case AIRA_OP_SLOT_ADDRESS:
        return reinterpret_cast<std::intptr_t>(inputs.loop.slots[expression.value]);
    case AIRA_OP_SLOT_VALUE:
        return readSigned(static_cast<const std::byte*>(inputs.loop.slots[expression.value]) + expression.a,
                          expression.b);
    case AIRA_OP_GLOBAL:
        return addressOf(inputs.globals[expression.value].address);
    case AIRA_OP_LOAD:
        return address ? inputs.load(*address, expression.value) : Value();
    case AIRA_OP_OBJECT_END:
        return address ? inputs.objectEnd(*address) : Value();
    default:
        return {};
    }
}

} // namespace

// Every device launch runs this over hundreds of expressions. It sets values in place, because copying an optional
// that has just been written stalls the processor for longer than the arithmetic takes.
Values::Values(std::span<const aira_expression> expressions, const ExpressionInputs& inputs)
    : values_(expressions.size()) {
    Value* value = values_.data();
    for (const aira_expression& expression : expressions) {
        const Value& a = (*this)[expression.a];
        const Value& b = (*this)[expression.b];
        std::int64_t result = 0;
        if (expression.op == AIRA_OP_CONSTANT) {
            *value = expression.value;
        } else if (expression.op == AIRA_OP_OR_ELSE) {
            if (a || b)
                *value = a ? *a : *b;
        } else if (operandCount(expression.op) == 2) {
            if (a && b && combine(expression, *a, *b, result))
                *value = result;
        } else if (expression.op >= AIRA_OP_FIRST) {
            *value = expression.op == AIRA_OP_FIRST ? inputs.chunk.first : inputs.chunk.trips;
        } else if (!inputs.whole.empty()) {
            *value = inputs.whole[value - values_.data()];
        } else if (const Value leaf = read(expression, a, inputs)) {
            *value = *leaf; // NOLINT(bugprone-optional-value-conversion): in place, as above
        }
        ++value;
    }
}

std::uint64_t Values::count(std::int32_t index) const {
    return static_cast<std::uint64_t>(std::max<std::int64_t>((*this)[index].value_or(0), 0));
}

std::vector<aira_expression> slice(std::span<const aira_expression> expressions, std::int32_t root) {
    if (root < 0)
        return {};
    std::vector<bool> needed(root + 1);
    needed[root] = true;
    for (std::int32_t i = root; i >= 0; --i) {
        const aira_expression& expression = expressions[i];
        const int operands = needed[i] ? operandCount(expression.op) : 0;
        if (operands >= 1 && expression.a >= 0)
            needed[expression.a] = true;
        if (operands == 2 && expression.b >= 0)
            needed[expression.b] = true;
    }

    std::vector<aira_expression> kept;
    std::vector<std::int32_t> newIndex(root + 1, AIRA_NONE);
    for (std::int32_t i = 0; i <= root; ++i) {
        if (!needed[i])
            continue;
        newIndex[i] = static_cast<std::int32_t>(kept.size());
        aira_expression& expression = kept.emplace_back(expressions[i]);
        if (operandCount(expression.op) >= 1 && expression.a >= 0)
            expression.a = newIndex[expression.a];
        if (operandCount(expression.op) == 2 && expression.b >= 0)
            expression.b = newIndex[expression.b];
    }
    return kept;
}

} // namespace aira
