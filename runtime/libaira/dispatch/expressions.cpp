#include "dispatch/expressions.hpp"

#include <algorithm>
#include <cstring>

namespace aira {
namespace {

int operandCount(std::int32_t op) {
    if (op <= AIRA_OP_GLOBAL || op == AIRA_OP_TEAM)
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

Value combine(const aira_expression& expression, std::int64_t a, std::int64_t b) {
    std::int64_t result = 0;
    switch (expression.op) {
    case AIRA_OP_ADD:
        return __builtin_add_overflow(a, b, &result) ? Value() : result;
    case AIRA_OP_MULTIPLY:
        return __builtin_mul_overflow(a, b, &result) ? Value() : result;
    case AIRA_OP_DIVIDE:
        return b == 0 || (a == INT64_MIN && b == -1) ? Value() : a / b;
    case AIRA_OP_MIN:
        return std::min(a, b);
    case AIRA_OP_MAX:
        return std::max(a, b);
    case AIRA_OP_WITHIN:
        return __builtin_sub_overflow(a, b, &result) || result < 0 || result > expression.value ? Value() : a;
    default:
        return {};
    }
}

} // namespace

Values::Values(std::span<const aira_expression> expressions, const ExpressionInputs& inputs) {
    values_.reserve(expressions.size());
    for (const aira_expression& expression : expressions)
        values_.push_back(evaluate(expression, inputs));
}

std::uint64_t Values::count(std::int32_t index) const {
    return static_cast<std::uint64_t>(std::max<std::int64_t>((*this)[index].value_or(0), 0));
}

Value Values::evaluate(const aira_expression& expression, const ExpressionInputs& inputs) const {
    const Value a = (*this)[expression.a];
    const Value b = (*this)[expression.b];
    switch (expression.op) {
    case AIRA_OP_CONSTANT:
        return expression.value;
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
        return a ? inputs.load(*a, expression.value) : Value();
    case AIRA_OP_OBJECT_END:
        return a ? inputs.objectEnd(*a) : Value();
    case AIRA_OP_OR_ELSE:
        return a ? a : b;
    default:
        return a && b ? combine(expression, *a, *b) : Value();
    }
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
