// Expressions, settings, JSON and the comparison of results.

#include "dispatch/comparison.hpp"
#include "dispatch/expressions.hpp"
#include "dispatch/json.hpp"
#include "dispatch/settings.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <map>
#include <random>

namespace aira {
namespace {

using testing::HasSubstr;

class Expressions : public testing::Test {
protected:
    std::int32_t add(std::int32_t op, std::int32_t a = AIRA_NONE, std::int32_t b = AIRA_NONE, std::int64_t value = 0) {
        expressions_.push_back({op, a, b, value});
        return static_cast<std::int32_t>(expressions_.size()) - 1;
    }
    std::int32_t constant(std::int64_t value) { return add(AIRA_OP_CONSTANT, AIRA_NONE, AIRA_NONE, value); }
    Value valueOf(std::int32_t index) const { return Values(expressions_, inputs_)[index]; }
    Value binary(std::int32_t op, std::int64_t a, std::int64_t b, std::int64_t value = 0) {
        return valueOf(add(op, constant(a), constant(b), value));
    }

    std::array<std::int16_t, 2> variable_{7, -3};
    std::array<void*, 1> slots_{variable_.data()};
    std::array<aira_global, 2> globals_{{{&variable_, 4, "present"}, {nullptr, 4, "not emitted"}}};
    aira_loop loop_{nullptr, nullptr, slots_.data(), 1000, 0, 0, 0, nullptr, 0, 0, {}};
    ExpressionInputs inputs_{
        loop_, 4, globals_,
        [](std::uintptr_t address, std::size_t bytes) { return address == 64 ? Value(bytes) : Value(); },
        [](std::uintptr_t address) { return address == 64 ? Value(128) : Value(); }};
    std::vector<aira_expression> expressions_;
};

TEST_F(Expressions, LeavesReadTheLaunch) {
    EXPECT_EQ(valueOf(add(AIRA_OP_ITERATIONS)), 1000);
    EXPECT_EQ(valueOf(add(AIRA_OP_TEAM)), 4);
    EXPECT_EQ(valueOf(add(AIRA_OP_SLOT_VALUE, 2, 2)), -3);
    EXPECT_EQ(valueOf(add(AIRA_OP_SLOT_ADDRESS)), valueOf(add(AIRA_OP_GLOBAL)));
    EXPECT_EQ(valueOf(add(AIRA_OP_GLOBAL, AIRA_NONE, AIRA_NONE, 1)), std::nullopt);
    EXPECT_EQ(valueOf(add(AIRA_OP_LOAD, constant(64), AIRA_NONE, 2)), 2);
    EXPECT_EQ(valueOf(add(AIRA_OP_LOAD, constant(0), AIRA_NONE, 2)), std::nullopt);
    EXPECT_EQ(valueOf(add(AIRA_OP_OBJECT_END, constant(64))), 128);
}

TEST_F(Expressions, WhatCannotBeComputedIsUnknown) {
    EXPECT_EQ(binary(AIRA_OP_DIVIDE, -7, 2), -3);
    EXPECT_EQ(binary(AIRA_OP_DIVIDE, 1, 0), std::nullopt);
    EXPECT_EQ(binary(AIRA_OP_DIVIDE, INT64_MIN, -1), std::nullopt);
    EXPECT_EQ(binary(AIRA_OP_ADD, INT64_MAX, 1), std::nullopt);
    EXPECT_EQ(binary(AIRA_OP_MULTIPLY, INT64_MAX, 2), std::nullopt);
    EXPECT_EQ(binary(AIRA_OP_WITHIN, 127, -128, 255), 127);
    EXPECT_EQ(binary(AIRA_OP_WITHIN, 128, -128, 255), std::nullopt);
    EXPECT_EQ(binary(AIRA_OP_WITHIN, INT64_MIN, 1, INT64_MAX), std::nullopt);
    EXPECT_EQ(valueOf(add(AIRA_OP_MIN, constant(1), AIRA_NONE)), std::nullopt);
    EXPECT_EQ(valueOf(add(AIRA_OP_OR_ELSE, AIRA_NONE, constant(5))), 5);
}

TEST_F(Expressions, ASliceHasTheValueOfItsRoot) {
    std::mt19937 random(3);
    add(AIRA_OP_SLOT_VALUE, 2, 2);
    add(AIRA_OP_TEAM);
    while (expressions_.size() < 300) {
        const auto earlier = [&] { return static_cast<std::int32_t>(random() % expressions_.size()); };
        const auto op = static_cast<std::int32_t>(AIRA_OP_ADD + random() % (AIRA_OP_OR_ELSE - AIRA_OP_ADD + 1));
        const std::int32_t root = random() % 3 == 0 ? constant(random() % 9) : add(op, earlier(), earlier(), 50);
        const std::vector<aira_expression> part = slice(expressions_, root);
        EXPECT_EQ(Values(part, inputs_).all().back(), valueOf(root));
    }
    EXPECT_EQ(slice(expressions_, constant(1)).size(), 1);
}

class SettingsTest : public testing::Test {
protected:
    Settings read(const std::map<std::string, std::string>& environment) {
        problems_.clear();
        return readSettings(
            [&](const char* name) { return environment.contains(name) ? environment.at(name).c_str() : nullptr; },
            problems_);
    }

    std::vector<std::string> problems_;
};

TEST_F(SettingsTest, SizesTakeTheUsualSpellings) {
    for (const char* text : {"512M", "512m", "512MB", "512 MiB", "0.5G", "524288K", "536870912", " 512M\r"})
        EXPECT_EQ(read({{"AIRA_DEVICE_MEMORY", text}}).deviceMemory, 512 << 20) << text;
}

TEST_F(SettingsTest, ABadValueIsNamedAndKeepsTheDefault) {
    for (const char* text : {"lots", "-1M", "1X", "M", "1Mi", "nan", "inf", "99999999999T", "1,5G"}) {
        EXPECT_EQ(read({{"AIRA_DEVICE_MEMORY", text}}).deviceMemory, UINT64_MAX) << text;
        EXPECT_THAT(problems_, testing::ElementsAre(HasSubstr(std::string("AIRA_DEVICE_MEMORY=") + text)));
    }
    EXPECT_EQ(read({{"AIRA_DEVICE", "tpu"}}).device, DeviceChoice::Auto);
    EXPECT_THAT(problems_, testing::ElementsAre(AllOf(HasSubstr("tpu"), HasSubstr("cpu+emu"))));
    EXPECT_TRUE(read({{"AIRA_QUICK_EXIT", "2"}}).quickExit);
    EXPECT_FALSE(read({{"AIRA_VERIFY", "2"}}).verify);
    EXPECT_EQ(problems_.size(), 1);
}

TEST_F(SettingsTest, AnEmptyVariableIsUnset) {
    EXPECT_EQ(read({{"AIRA_DEVICE", ""}}).device, DeviceChoice::Auto);
    EXPECT_TRUE(problems_.empty());
}

TEST_F(SettingsTest, HistoryFollowsTheXdgRules) {
    EXPECT_EQ(read({{"HOME", "/h"}}).historyFolder, "/h/.cache/aira/history");
    EXPECT_EQ(read({{"HOME", "/h"}, {"XDG_CACHE_HOME", "/c"}}).historyFolder, "/c/aira/history");
    EXPECT_EQ(read({{"HOME", "/h"}, {"XDG_CACHE_HOME", "relative"}}).historyFolder, "/h/.cache/aira/history");
    EXPECT_EQ(read({{"HOME", "/h"}, {"AIRA_HISTORY", "off"}}).historyFolder, "");
    EXPECT_EQ(read({{"AIRA_HISTORY", "My Timings"}}).historyFolder, "My Timings");
}

TEST_F(SettingsTest, TheReferencePageListsEveryVariableAsTheTableDoes) {
    std::string page;
    std::getline(std::ifstream(AIRA_REFERENCE_PAGE), page, '\0');
    std::erase(page, '`');
    for (const Variable& variable : variables()) {
        EXPECT_THAT(page, HasSubstr(std::string("| ") + variable.name + " | " + std::string(variable.values) + " | " +
                                    std::string(variable.fallback) + " |"));
    }
}

std::string json(std::string_view text) {
    std::string out;
    appendJsonString(out, text);
    return out;
}

TEST(Json, AnyBytesMakeAValidString) {
    EXPECT_EQ(json("a \"b\"\\\n"), R"("a \"b\"\\\u000a")");
    EXPECT_EQ(json("caf\xc3\xa9 \xf0\x9f\x99\x82"), "\"caf\xc3\xa9 \xf0\x9f\x99\x82\"");
    EXPECT_EQ(json("caf\xe9.c"), R"("caf\u00e9.c")");
    EXPECT_EQ(json("\xed\xa0\x80\xc3"), R"("\u00ed\u00a0\u0080\u00c3")");
}

template <class Scalar>
std::optional<Difference> differ(std::vector<Scalar> device, std::vector<Scalar> cpu, Element element,
                                 bool onlyChanged = false) {
    const std::vector<Scalar> before(cpu.size());
    return compare(
        {as_bytes(std::span(before)), as_bytes(std::span(device)), as_bytes(std::span(cpu)), element, onlyChanged});
}

TEST(Comparison, RoundingIsNoDifference) {
    EXPECT_FALSE(differ<double>({1 + 1e-15, NAN, 1e-17, -0.0, 2}, {1, -NAN, 2e-17, 0, 2}, -8));
    EXPECT_FALSE(differ<float>({1.000001F}, {1}, -4));
    EXPECT_FALSE(differ<double>({1 + 1e-15}, {1}, 0));
}

TEST(Comparison, TheFirstDifferenceIsLocatedAndTheRestCounted) {
    const auto difference = differ<double>({1, 2.5, NAN}, {1, 2, 3}, -8);
    ASSERT_TRUE(difference);
    EXPECT_EQ(difference->offset, 8);
    EXPECT_EQ(difference->count, 2);
    EXPECT_EQ(difference->device, "2.5");
    EXPECT_EQ(difference->cpu, "2");
}

TEST(Comparison, IntegersMustBeEqual) {
    EXPECT_TRUE(differ<std::int32_t>({1065353217}, {1065353216}, 4));
    EXPECT_TRUE(differ<std::int32_t>({5, -1}, {5, -2}, 0));
    EXPECT_TRUE(differ<char>({1, 2, 3}, {1, 2, 4}, 0));
}

TEST(Comparison, BytesThatMayBelongToSomethingElseCountOnlyIfTheDeviceChangedThem) {
    EXPECT_FALSE(differ<std::int32_t>({0, 1}, {9, 1}, 4, true));
    EXPECT_TRUE(differ<std::int32_t>({0, 1}, {9, 2}, 4, true));
}

} // namespace
} // namespace aira
