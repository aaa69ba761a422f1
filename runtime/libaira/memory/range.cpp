#include "memory/range.hpp"

namespace aira::memory {

void normalise(Ranges& ranges) {
    if (!std::ranges::is_sorted(ranges, {}, &Range::begin))
        std::ranges::sort(ranges, {}, &Range::begin);
    std::size_t kept = 0;
    for (const Range range : ranges) {
        if (range.empty())
            continue;
        if (kept > 0 && range.begin <= ranges[kept - 1].end)
            ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
        else
            ranges[kept++] = range;
    }
    ranges.resize(kept);
}

Ranges unite(const Ranges& a, const Ranges& b) {
    Ranges both;
    both.reserve(std::max(a.size(), b.size()));
    for (auto i = a.begin(), j = b.begin(); i != a.end() || j != b.end();)
        append(both, j == b.end() || (i != a.end() && i->begin <= j->begin) ? *i++ : *j++);
    return both;
}

Ranges intersect(const Ranges& a, const Ranges& b) {
    Ranges common;
    for (auto i = a.begin(), j = b.begin(); i != a.end() && j != b.end(); ++(i->end < j->end ? i : j))
        append(common, *i & *j);
    return common;
}

Ranges subtract(const Ranges& a, const Ranges& b) {
    Ranges rest;
    auto first = b.begin();
    for (Range range : a) {
        while (first != b.end() && first->end <= range.begin)
            ++first;
        for (auto hole = first; hole != b.end() && hole->begin < range.end; ++hole) {
            append(rest, {range.begin, hole->begin});
            range.begin = hole->end;
        }
        append(rest, range);
    }
    return rest;
}

Ranges outward(const Ranges& ranges, std::size_t unit) {
    Ranges rounded;
    for (const Range range : ranges)
        append(rounded, range.outward(unit));
    return rounded;
}

std::size_t totalSize(const Ranges& ranges) {
    std::size_t total = 0;
    for (const Range range : ranges)
        total += range.size();
    return total;
}

} // namespace aira::memory
