#include "device/interleaving.hpp"

#include "device/origins.hpp"
#include "device/ranges.hpp"

namespace aira {

using namespace llvm;

namespace {

constexpr size_t kMaxBlocks = 12;

/// The addresses that one access can reach: a range, and within it the same columns of each row.
struct Block {
    int group = 0;
    bool writes = false;
    Expression begin = kUnknown;
    Expression end = kUnknown;
    Expression pitch = kUnknown;
    Expression firstColumn = kUnknown;
    Expression width = kUnknown;
    bool narrow = false; ///< Its width is a constant.

    auto operator<=>(const Block&) const = default;
};

std::optional<Block> describe(const MemoryAccess& access, Expressions& e, Origins& origins, Ranges& ranges) {
    const Value* base = ranges.baseOf(access.pointer());
    const auto pointer = base != nullptr ? markerNumber(base, Marker::Value) : std::nullopt;
    const auto* length = dyn_cast<ConstantInt>(access.length);
    if (!pointer || length == nullptr)
        return std::nullopt;
    const Polynomial offset = ranges.offsetOf(access.pointer(), {});
    Block block{origins.groupOf(access.pointer()), access.writes, e.add(*pointer, ranges.lower(offset)),
                e.add(*pointer, e.plus(ranges.upper(offset), length->getSExtValue()))};

    // The pitch is the parameter by which a counter is multiplied.
    for (const auto& [monomial, coefficient] : offset.terms) {
        if (monomial.size() != 2 || ranges.isParameter(monomial[0]) == ranges.isParameter(monomial[1]))
            continue;
        const unsigned row = monomial[ranges.isParameter(monomial[0]) ? 0 : 1];
        const auto [rows, columns] = offset.factor(row);
        if (any_of(rows.terms, [&](const auto& term) { return term.second % length->getSExtValue() != 0; }))
            break;
        block.pitch = e.within(ranges.upper(Polynomial::term({row}, length->getSExtValue())), 1, INT64_MAX);
        block.firstColumn = e.add(*pointer, ranges.lower(columns));
        block.width = e.plus(e.subtract(ranges.upper(columns), ranges.lower(columns)), length->getSExtValue());
        Polynomial bare = columns;
        bare.guards.clear();
        block.narrow = e.constantValue(ranges.upper(bare)).has_value() && !columns.isConstant();
        break;
    }
    return block;
}

Expression areApart(const Block& a, const Block& b, Expressions& e) {
    const Expression inRange = e.either(e.atMost(a.end, b.begin), e.atMost(b.end, a.begin));
    if (a.pitch == kUnknown || a.pitch != b.pitch)
        return inRange;
    const auto modulo = [&](Expression value) {
        return e.subtract(value, e.multiply(e.divide(value, a.pitch), a.pitch));
    };
    const Expression shift = modulo(e.add(modulo(e.subtract(b.firstColumn, a.firstColumn)), a.pitch));
    return e.either(inRange, e.both(e.atMost(a.width, shift), e.atMost(e.add(shift, b.width), a.pitch)));
}

} // namespace

Expression interleavingCondition(Kernel& kernel) {
    Expressions& e = kernel.expressions;
    kernel.pipeline.forget();
    Origins origins(kernel, *kernel.body);
    Ranges ranges(kernel, *kernel.body, kernel.counts);
    std::set<Block> blocks;
    for (const MemoryAccess& access : memoryAccesses(*kernel.body)) {
        if (!origins.mayBeOnHost(access.pointer()))
            continue;
        const std::optional<Block> block = describe(access, e, origins, ranges);
        if (!block || blocks.size() == kMaxBlocks)
            return kUnknown;
        blocks.insert(*block);
    }
    if (none_of(blocks, [](const Block& block) { return block.narrow; }) || kernel.needsDisjoint)
        return kUnknown;
    Expression all = e.constant(1);
    for (const Block& write : blocks)
        for (const Block& other : blocks)
            if (write.writes && write.group != other.group)
                all = e.both(all, areApart(write, other, e));
    return all;
}

} // namespace aira
