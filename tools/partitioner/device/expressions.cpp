#include "device/expressions.hpp"

#include <llvm/Support/CheckedArithmetic.h>

#include <functional>

namespace aira {
namespace {

using Number = std::optional<std::int64_t>;

bool hasOperands(const aira_expression& node) {
    return node.op >= AIRA_OP_LOAD && node.op <= AIRA_OP_OR_ELSE;
}

bool isArithmetic(const aira_expression& node) {
    return node.op >= AIRA_OP_ADD && node.op <= AIRA_OP_OR_ELSE;
}

Number compute(const aira_expression& node, Number a, Number b) {
    if (node.op == AIRA_OP_OR_ELSE)
        return a ? a : b;
    if (!a || !b)
        return std::nullopt;
    switch (node.op) {
    case AIRA_OP_ADD:
        return llvm::checkedAdd(*a, *b);
    case AIRA_OP_MULTIPLY:
        return llvm::checkedMul(*a, *b);
    case AIRA_OP_DIVIDE:
        return *b == 0 || (*b == -1 && *a == INT64_MIN) ? Number() : *a / *b;
    case AIRA_OP_MIN:
        return std::min(*a, *b);
    case AIRA_OP_MAX:
        return std::max(*a, *b);
    default:
        return *a >= *b && llvm::checkedSub(*a, *b).value_or(INT64_MAX) <= node.value ? a : Number();
    }
}

} // namespace

Expression Expressions::intern(const aira_expression& node) {
    const auto [entry, added] =
        known_.try_emplace({node.op, node.a, node.b, node.value}, static_cast<Expression>(nodes_.size()));
    if (added)
        nodes_.push_back(node);
    return entry->second;
}

Expression Expressions::slotValue(unsigned slot, std::uint64_t offset, std::uint64_t size) {
    return intern({AIRA_OP_SLOT_VALUE, static_cast<std::int32_t>(offset), static_cast<std::int32_t>(size), slot});
}

Expression Expressions::load(Expression base, std::int64_t offset, std::uint64_t size) {
    if (nodes_[base].op == AIRA_OP_SLOT_ADDRESS && offset >= 0 && offset <= INT32_MAX)
        return slotValue(nodes_[base].value, offset, size);
    return intern({AIRA_OP_LOAD, plus(base, offset), kUnknown, static_cast<std::int64_t>(size)});
}

Number Expressions::constantValue(Expression index) const {
    return index != kUnknown && nodes_[index].op == AIRA_OP_CONSTANT ? Number(nodes_[index].value) : std::nullopt;
}

Expression Expressions::binary(aira_op op, Expression a, Expression b) {
    if (a == kUnknown || b == kUnknown)
        return kUnknown;
    if (constantValue(a) && constantValue(b)) {
        const Number folded = compute({op, a, b, 0}, constantValue(a), constantValue(b));
        return folded ? constant(*folded) : kUnknown;
    }
    if (op != AIRA_OP_DIVIDE && (constantValue(a) || (!constantValue(b) && a > b)))
        std::swap(a, b);
    const Number right = constantValue(b);
    if (((op == AIRA_OP_MIN || op == AIRA_OP_MAX) && a == b) || (op == AIRA_OP_ADD && right == 0) ||
        ((op == AIRA_OP_MULTIPLY || op == AIRA_OP_DIVIDE) && right == 1))
        return a;
    if (const aira_expression inner = nodes_[a];
        right && op != AIRA_OP_DIVIDE && inner.op == op && constantValue(inner.b))
        return binary(op, inner.a, binary(op, inner.b, b));
    return intern({op, a, b, 0});
}

Expression Expressions::orElse(Expression a, Expression b) {
    if (a == kUnknown || b == kUnknown || constantValue(a))
        return a == kUnknown ? b : a;
    return intern({AIRA_OP_OR_ELSE, a, b, 0});
}

Expression Expressions::within(Expression a, std::int64_t low, std::int64_t high) {
    if (const Number value = constantValue(a))
        return low <= *value && *value <= high ? a : kUnknown;
    return a == kUnknown ? kUnknown : intern({AIRA_OP_WITHIN, a, constant(low), high - low});
}

Expression Expressions::both(Expression a, Expression b) {
    for (const auto& [one, other] : {std::pair(a, b), std::pair(b, a)})
        if (const Number value = constantValue(one))
            return *value > 0 ? other : one;
    return min(a, b);
}

Expression Expressions::either(Expression a, Expression b) {
    for (const auto& [one, other] : {std::pair(a, b), std::pair(b, a)})
        if (const Number value = constantValue(one); value || one == kUnknown)
            return value > 0 ? one : other;
    return max(orElse(a, constant(0)), orElse(b, constant(0)));
}

Number Expressions::evaluate(Expression index, llvm::function_ref<std::int64_t(Expression)> valueOf) const {
    std::map<Expression, Number> values{{kUnknown, std::nullopt}};
    const std::function<Number(Expression)> visit = [&](Expression at) {
        if (const auto found = values.find(at); found != values.end())
            return found->second;
        const aira_expression& node = nodes_[at];
        if (isArithmetic(node))
            return values[at] = compute(node, visit(node.a), visit(node.b));
        return Number(node.op == AIRA_OP_CONSTANT ? node.value : valueOf(at));
    };
    return visit(index);
}

std::optional<unsigned> Expressions::slotOf(Expression pointer) const {
    while (pointer != kUnknown && hasOperands(nodes_[pointer]))
        pointer = nodes_[pointer].a;
    if (pointer == kUnknown || (nodes_[pointer].op != AIRA_OP_SLOT_ADDRESS && nodes_[pointer].op != AIRA_OP_SLOT_VALUE))
        return std::nullopt;
    return nodes_[pointer].value;
}

std::vector<aira_expression> Expressions::compact(const std::vector<Expression*>& roots) const {
    std::vector<aira_expression> kept;
    std::map<Expression, Expression> renumbered{{kUnknown, kUnknown}};
    const std::function<Expression(Expression)> keep = [&](Expression at) {
        if (const auto found = renumbered.find(at); found != renumbered.end())
            return found->second;
        aira_expression node = nodes_[at];
        if (hasOperands(node)) {
            node.a = keep(node.a);
            node.b = keep(node.b);
        }
        kept.push_back(node);
        return renumbered[at] = static_cast<Expression>(kept.size() - 1);
    };
    for (Expression* root : roots)
        *root = keep(*root);
    return kept;
}

} // namespace aira
