/// Ranges of host addresses, and sorted lists of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace aira::memory {

using Address = std::uintptr_t;

constexpr std::size_t kKiB = 1024;
constexpr std::size_t kMiB = 1024 * kKiB;
constexpr std::size_t kPageBytes = 4 * kKiB;
constexpr std::size_t kHugePageBytes = 2 * kMiB;

/// Nothing of the program's lies outside these.
constexpr Address kLowestAddress = 64 * kKiB;
constexpr Address kAddressLimit = Address{1} << 47;

/// `unit` is a power of two.
constexpr Address roundDown(Address address, std::size_t unit) {
    return address & ~(unit - 1);
}
constexpr Address roundUp(Address address, std::size_t unit) {
    return roundDown(address + unit - 1, unit);
}

inline Address addressOf(const void* pointer) {
    return reinterpret_cast<Address>(pointer);
}
inline std::byte* pointerTo(Address address) {
    return reinterpret_cast<std::byte*>(address);
}

/// [begin, end)
struct Range {
    Address begin = 0;
    Address end = 0;

    /// From numbers that a program supplied, which can be anything.
    static constexpr Range clamped(Address begin, std::size_t bytes) {
        begin = std::min(begin, kAddressLimit);
        return {begin, begin + std::min(bytes, kAddressLimit - begin)};
    }

    [[nodiscard]] constexpr bool empty() const { return begin >= end; }
    [[nodiscard]] constexpr std::size_t size() const { return empty() ? 0 : end - begin; }
    [[nodiscard]] constexpr bool holds(Address address) const { return begin <= address && address < end; }
    [[nodiscard]] constexpr bool covers(Range other) const { return begin <= other.begin && other.end <= end; }
    [[nodiscard]] constexpr bool overlaps(Range other) const { return !(*this & other).empty(); }
    [[nodiscard]] constexpr Range operator&(Range other) const {
        return {std::max(begin, other.begin), std::min(end, other.end)};
    }
    /// The whole units that it touches, and those that it covers.
    [[nodiscard]] constexpr Range outward(std::size_t unit = kPageBytes) const {
        return empty() ? Range{} : Range{roundDown(begin, unit), roundUp(end, unit)};
    }
    [[nodiscard]] constexpr Range inward(std::size_t unit = kPageBytes) const {
        return {roundUp(begin, unit), roundDown(end, unit)};
    }

    bool operator==(const Range&) const = default;
};

constexpr Range kEverywhere{0, kAddressLimit};

/// Unless a function says otherwise: sorted, none empty, no two touching.
using Ranges = std::vector<Range>;

/// Appends to a list that will be normalised, joining the last entry where it can.
inline void append(Ranges& ranges, Range range) {
    if (range.empty())
        return;
    if (!ranges.empty() && ranges.back().begin <= range.begin && range.begin <= ranges.back().end)
        ranges.back().end = std::max(ranges.back().end, range.end);
    else
        ranges.push_back(range);
}

/// Sorts any list and joins what overlaps or touches.
void normalise(Ranges& ranges);

Ranges unite(const Ranges& a, const Ranges& b);
Ranges intersect(const Ranges& a, const Ranges& b);
Ranges subtract(const Ranges& a, const Ranges& b);
Ranges outward(const Ranges& ranges, std::size_t unit = kPageBytes);
std::size_t totalSize(const Ranges& ranges);

/// Calls `visit` with each page's share of a range.
template <class Visit>
void forEachPage(Range bytes, Visit visit) {
    for (Address page = roundDown(bytes.begin, kPageBytes); page < bytes.end; page += kPageBytes)
        visit(page, Range{page, page + kPageBytes} & bytes);
}

} // namespace aira::memory
