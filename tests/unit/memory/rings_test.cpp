#include "memory/rings.hpp"

#include <gtest/gtest.h>

#include <random>

namespace aira::memory {
namespace {

constexpr Address kFirst = 1024 * kMiB;
constexpr Address kSecond = 2048 * kMiB + 12344;

struct OnEmulatedDevice : ::testing::Test {
    OnEmulatedDevice() {
        link.device = openEmuDevice().device;
        link.mirror = link.device->mirror();
    }

    [[nodiscard]] Address& wordAt(Address host) const {
        return *reinterpret_cast<Address*>(link.mirror.translate(host));
    }

    Link link;
    Rings rings{link};
    const Ranges whole{{kFirst, kFirst + 9 * kMiB}, {kSecond, kSecond + 5 * kMiB}};
    const Ranges chunk{{kFirst, kFirst + 700 * kKiB}, {kSecond, kSecond + 300 * kKiB}};
};

TEST_F(OnEmulatedDevice, WhatRingsHoldHasMemoryOfItsOwn) {
    ASSERT_TRUE(rings.lay(Rings::plan(whole, chunk, link.mirror, 2 * kMiB)).ok());
    EXPECT_LT(rings.bytes(), totalSize(chunk) + 2 * link.mirror.granule);
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat.
    int held = 0;
    for (int round = 0; round < 60; ++round) {
        Ranges bytes;
        for (const auto& [array, part] : {std::pair(whole[0], chunk[0]), std::pair(whole[1], chunk[1])}) {
            const std::size_t size = roundUp(1 + random() % (part.size() * 3 / 2), sizeof(Address));
            bytes.push_back(
                Range::clamped(array.begin + roundDown(random() % (array.size() - size), sizeof(Address)), size));
        }
        bool kept = true;
        for (const Range range : bytes) {
            for (Address word = range.begin; word < range.end; word += sizeof(Address))
                wordAt(word) = word;
        }
        for (const Range range : bytes) {
            for (Address word = range.begin; word < range.end; word += sizeof(Address))
                kept = kept && wordAt(word) == word;
        }
        EXPECT_EQ(rings.hold(bytes), kept);
        held += kept ? 1 : 0;
    }
    EXPECT_GT(held, 10);
    EXPECT_LT(held, 50);
}

TEST_F(OnEmulatedDevice, RingsHoldNothingOutsideTheirArrays) {
    ASSERT_TRUE(rings.lay(Rings::plan(whole, chunk, link.mirror, 2 * kMiB)).ok());
    EXPECT_TRUE(rings.hold(chunk));
    EXPECT_FALSE(rings.hold({{kFirst - 8, kFirst + 8}}));
    ASSERT_TRUE(rings.lay({}).ok());
    EXPECT_FALSE(rings.hold(chunk));
}

TEST_F(OnEmulatedDevice, NoRingsArePlannedWithoutRoomOrAddresses) {
    EXPECT_TRUE(Rings::plan(whole, chunk, link.mirror, 900 * kKiB).empty());
    const Address twin = kFirst + link.mirror.mask + 1;
    EXPECT_TRUE(Rings::plan({whole[0], {twin, twin + kMiB}}, chunk, link.mirror, 2 * kMiB).empty());
}

} // namespace
} // namespace aira::memory
