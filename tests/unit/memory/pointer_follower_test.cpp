#include "memory/pointer_follower.hpp"

#include "memory/heap/heap.hpp"

#include <gtest/gtest.h>

#include <random>

namespace aira::memory {
namespace {

Ranges bytesOf(const std::vector<Piece>& pieces) {
    Ranges bytes;
    for (const Piece& piece : pieces)
        bytes.push_back(piece.bytes);
    normalise(bytes);
    return bytes;
}

struct Followed {
    Ranges taken;
    Ranges meant;
    std::size_t pointers = 0;
};

Followed followAll(std::span<const Address> sorted, const Offsets& offsets, bool skipping) {
    const AddressSpace space;
    PointerFollower follower(space, {});
    std::vector<Piece> taken;
    std::vector<Piece> meant;
    std::size_t pointers = 0;
    for (std::size_t next = 0; next < sorted.size(); ++next, ++pointers) {
        follower.follow(sorted[next], offsets, Trust::Loaded, taken, meant);
        if (skipping)
            next += follower.skipRows(sorted.subspan(next), offsets, taken, meant);
    }
    return {bytesOf(taken), bytesOf(meant), pointers};
}

TEST(PointerFollower, SkippingRowsChangesNothing) {
    // So many that the last blocks touch each other.
    constexpr std::int64_t kBytes = 140'000;
    std::vector<void*> blocks(140);
    std::ranges::generate(blocks, [] { return heap::allocate(kBytes); });
    std::mt19937 random(1);
    const auto between = [&](std::int64_t low, std::int64_t high) {
        return std::uniform_int_distribution(low, high)(random);
    };
    const auto someOffset = [&](std::int64_t usual) -> std::optional<std::int64_t> {
        const std::int64_t kind = between(0, 3);
        if (kind == 0)
            return std::nullopt;
        return kind == 1 ? between(-2 * kBytes, 2 * kBytes) : usual;
    };
    std::size_t skipped = 0;
    for (int trial = 0; trial < 1000; ++trial) {
        std::vector<Address> rows;
        for (std::int64_t arrays = between(1, 3); arrays > 0; --arrays) {
            const Address block = addressOf(blocks[between(0, 1) == 0 ? between(0, 2) : between(136, 139)]);
            for (std::int64_t at = between(-1, 1) * between(0, 3000); at < kBytes + 1000; at += between(1, 4000))
                rows.push_back(block + at);
        }
        std::ranges::sort(rows);
        const Offsets offsets{someOffset(between(-8, 8)), someOffset(between(0, 6000))};
        const Followed each = followAll(rows, offsets, false);
        const Followed some = followAll(rows, offsets, true);
        ASSERT_EQ(some.taken, each.taken) << trial;
        ASSERT_EQ(some.meant, each.meant) << trial;
        skipped += each.pointers - some.pointers;
    }
    EXPECT_GT(skipped, 10'000);
    std::ranges::for_each(blocks, heap::release);
}

} // namespace
} // namespace aira::memory
