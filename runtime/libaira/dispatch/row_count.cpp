#include "dispatch/row_count.hpp"

#include <algorithm>
#include <cstdlib>

namespace aira {
namespace {

/// The pointers that an access loads.
struct Loaded {
    double count = 0;
    Value sample;
};

Loaded loadedBy(const aira_access& access, const Loaded& tables, const Values& values, const ExpressionInputs& inputs) {
    const auto table = static_cast<std::uintptr_t>(tables.sample.value_or(0));
    if (access.stride == 0)
        return {tables.count, inputs.load(table + access.offset, sizeof table)};
    // The range ignores conditions, and the pointer may lie just outside its object.
    const std::int64_t stride = std::abs(access.stride);
    const std::int64_t first = std::max<std::int64_t>(values[access.begin].value_or(0) / stride, 0);
    const std::uintptr_t entry = table + first * stride + access.offset;
    const Value objectEnd = inputs.objectEnd(entry);
    if (!objectEnd)
        return {tables.count, {}};
    const auto room = static_cast<std::int64_t>(*objectEnd - table);
    const std::int64_t end = std::clamp<std::int64_t>(values[access.end].value_or(room), 0, std::max(room, stride));
    return {tables.count * static_cast<double>(std::max<std::int64_t>(end / stride - first, 1)),
            inputs.load(entry, sizeof entry)};
}

/// Nodes that lead to each other often share one allocation.
double wordsFrom(Value pointer, const ExpressionInputs& inputs) {
    const Value end = pointer ? inputs.objectEnd(*pointer) : Value();
    return pointer && end ? static_cast<double>(*end - *pointer) / sizeof(void*) : 0;
}

/// Rows that are parts of one large array are taken in together, so only their table costs time.
double weightOfRow(const aira_access& access, Value sample, const ExpressionInputs& inputs) {
    constexpr double kLargeArrayWords = 1 << 15;
    const bool isLeaf = (access.flags & (AIRA_ACCESS_POINTERS | AIRA_ACCESS_DEEP)) == 0;
    return isLeaf && wordsFrom(sample, inputs) > kLargeArrayWords ? 1.0 / 32 : 1;
}

} // namespace

double countRows(std::span<const aira_access> accesses, const Values& values, const ExpressionInputs& inputs) {
    std::vector<Loaded> loaded;
    double rows = 0;
    for (const aira_access& access : accesses) {
        const bool isRoot = access.through == AIRA_NONE;
        const Loaded tables = isRoot ? Loaded{1, values[access.pointer]} : loaded[access.through];
        rows += isRoot ? 0 : tables.count * weightOfRow(access, tables.sample, inputs);
        if ((access.flags & AIRA_ACCESS_DEEP) != 0)
            rows += wordsFrom(tables.sample, inputs);
        loaded.push_back((access.flags & AIRA_ACCESS_POINTERS) != 0 ? loadedBy(access, tables, values, inputs)
                                                                    : Loaded());
    }
    return rows;
}

} // namespace aira
