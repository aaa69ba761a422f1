#include "dispatch/row_count.hpp"

#include <gtest/gtest.h>

#include <array>

namespace aira {
namespace {

constexpr std::int64_t kCube = 0x10000;  ///< A table of 100 planes,
constexpr std::int64_t kPlane = 0x20000; ///< each a table of 30 rows.

Value load(std::uintptr_t address, std::size_t /*bytes*/) {
    return address >= kCube && address < kPlane + 240 ? Value(kPlane) : Value();
}

Value objectEnd(std::uintptr_t address) {
    if (address >= kCube && address < kCube + 800)
        return kCube + 800;
    return address >= kPlane && address < kPlane + 240 ? Value(kPlane + 240) : Value();
}

/// For `cube[i][j][k]`, where `i` covers these bytes and nothing is known of `j`.
double rowsOfCube(std::int64_t pointer, std::int64_t begin, std::int64_t end, int rowFlags = AIRA_ACCESS_READ) {
    const std::array<aira_expression, 3> expressions{{{AIRA_OP_CONSTANT, AIRA_NONE, AIRA_NONE, pointer},
                                                      {AIRA_OP_CONSTANT, AIRA_NONE, AIRA_NONE, begin},
                                                      {AIRA_OP_CONSTANT, AIRA_NONE, AIRA_NONE, end}}};
    const int table = AIRA_ACCESS_READ | AIRA_ACCESS_POINTERS;
    const std::array<aira_access, 3> accesses{
        {{table, 0, AIRA_NONE, 1, 2, 0, 0, 8, "cube", 0, AIRA_NONE},
         {table, AIRA_NONE, 0, AIRA_NONE, AIRA_NONE, 1, 0, 8, "cube[]", 0, AIRA_NONE},
         {rowFlags, AIRA_NONE, 1, AIRA_NONE, AIRA_NONE, 2, 0, 0, "cube[][]", 0, AIRA_NONE}}};
    const aira_loop loop{};
    const ExpressionInputs inputs{loop, 1, {}, load, objectEnd};
    return countRows(accesses, Values(expressions, inputs), inputs);
}

TEST(RowCount, MultipliesThroughTablesAndStopsAtTheirEnds) {
    EXPECT_EQ(rowsOfCube(kCube, 80, 160), 10 + 10 * 30);
    EXPECT_EQ(rowsOfCube(kCube, -8, INT64_MAX), 100 + 100 * 30);
    EXPECT_EQ(rowsOfCube(kCube - 8, 8, 808), 100 + 100 * 30);
}

TEST(RowCount, AnyWordOfANodeMayBeAPointer) {
    EXPECT_EQ(rowsOfCube(kCube, 0, 8, AIRA_ACCESS_READ | AIRA_ACCESS_DEEP), 1 + 30 + 30);
}

TEST(RowCount, GarbageCountsForLittle) {
    EXPECT_EQ(rowsOfCube(0, 0, 800), 2);
    EXPECT_EQ(rowsOfCube(INT64_MIN, INT64_MAX, INT64_MIN), 2);
}

} // namespace
} // namespace aira
