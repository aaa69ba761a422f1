/// The sizes of slots: steps of 16 bytes up to 1 KiB, then 32 steps to each doubling, so at most 3% is lost.
#pragma once

#include "memory/range.hpp"

#include <array>
#include <bit>

namespace aira::memory::heap {

constexpr std::size_t kLinearLimit = kKiB;
constexpr unsigned kLinearClasses = kLinearLimit / 16;
constexpr unsigned kClassCount = kLinearClasses + 7 * 32;

/// Allocations of this size and more are blocks.
constexpr std::size_t kSlotLimit = 128 * kKiB;

/// The smallest class with a byte to spare, so that a pointer one past the end stays in its own slot.
constexpr unsigned classFor(std::size_t size) {
    if (size < kLinearLimit)
        return size / 16;
    const unsigned shift = std::bit_width(size) - 6;
    return kLinearClasses + (shift - 5) * 32 + (size >> shift) - 32;
}

struct SizeClass {
    std::uint32_t slotBytes = 0;
    std::uint64_t reciprocal = 0;

    /// `offset / slotBytes`, for offsets within a slab.
    [[nodiscard]] constexpr std::size_t slotAt(std::size_t offset) const { return offset * reciprocal >> 40; }
};

inline constexpr std::array<SizeClass, kClassCount> kSizeClasses = [] {
    std::array<SizeClass, kClassCount> classes;
    for (unsigned index = 0; index < kClassCount; ++index) {
        const unsigned step = index - kLinearClasses;
        const std::uint32_t bytes = index < kLinearClasses ? 16 * (index + 1) : (33 + step % 32) << (5 + step / 32);
        classes[index] = {bytes, (std::uint64_t{1} << 40) / bytes + 1};
    }
    return classes;
}();

static_assert(classFor(kSlotLimit - 1) == kClassCount - 1 && kSizeClasses.back().slotBytes == kSlotLimit);

} // namespace aira::memory::heap
