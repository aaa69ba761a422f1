#include "train/flag_training.hpp"

#include <gmock/gmock.h>

#include <set>

namespace aira::train {
namespace {

using flags::FlagSet;
using flags::Isa;

/// Kernels that sum gain by unrolling and lose by vectors, and the others the reverse.
FlagProfile madeUpFlagProfile() {
    FlagProfile profile;
    for (int kernel = 0; kernel < 8; ++kernel) {
        FlagSample& sample =
            profile.emplace_back(FlagSample{"p" + std::to_string(kernel / 2), "./p", "k.c:1", {}, Isa::V3});
        const bool sums = kernel % 2 == 0;
        sample.example.shape[flags::Sums] = sums ? flags::kFullTrait : 0;
        for (const int id : flags::flagSetsUpTo(Isa::V3)) {
            const FlagSet set = FlagSet::withId(id);
            const double lean = (set.unrolls ? 1 : 0) - (set.vectors != flags::Vectors::None ? 1 : 0);
            sample.example.gains.at(id) = std::log(1 + (sums ? 0.5 : -0.5) * lean);
        }
    }
    return profile;
}

TEST(FlagSet, EachIdHasASetAndANameOfItsOwn) {
    for (int id = 0; id < flags::kFlagSets; ++id) {
        EXPECT_EQ(FlagSet::withId(id).id(), id);
        EXPECT_EQ(flags::versionNamed(flags::versionName(id)), id);
    }
    EXPECT_EQ(flags::versionName(191), "v4w-O3-vecall-unroll-fma-restrict");
}

TEST(FlagModel, LearnsWhichKernelsSuitWhichFlags) {
    const FlagEvaluation found = evaluateFlags(madeUpFlagProfile(), 1, 1).value();
    EXPECT_NEAR(found.model, 1.5, 1e-9);
    EXPECT_NEAR(found.exhaustive, 1.5, 1e-9);
    EXPECT_LT(found.fixed, 1.25);
    EXPECT_LT(found.random, 1.2);
}

TEST(FlagModel, BuildsOneVersionThatNearlyAnyLaunchCanUseAndOneForWiderProcessors) {
    FlagProfile profile = madeUpFlagProfile();
    for (FlagSample& sample : profile) {
        for (const int id : flags::flagSetsUpTo(Isa::V3))
            sample.example.gains.at(id) += FlagSet::withId(id).unaliased ? 1 : 0;
    }
    const flags::FlagModel model = flags::parseFlagModel(formatFlagModel(*fitFlags(profile, 1))).value();
    const std::vector<int> ids =
        model.chooseToBuild(profile[1].example.shape, 3, flags::flagSetsUpTo(Isa::V4Wide), true);
    ASSERT_EQ(std::set(ids.begin(), ids.end()).size(), 4U);
    EXPECT_TRUE(FlagSet::withId(ids[0]).unaliased);
    EXPECT_TRUE(FlagSet::withId(ids[2]).isUndemanding());
    EXPECT_EQ(FlagSet::withId(ids[3]).isa, Isa::V4Wide);
}

TEST(FlagProfile, LoadsAsASpreadsheetSavesItAndNamesABadCell) {
    const std::string text = formatFlagProfile(madeUpFlagProfile());
    std::string saved = "\xEF\xBB\xBF";
    for (const char c : text)
        saved += c == ','                                      ? ";"
                 : c == '\n'                                   ? "\r\n"
                 : c == '.' && std::isdigit(saved.back()) != 0 ? ","
                                                               : std::string(1, c);
    EXPECT_EQ(formatFlagProfile(parseFlagProfile(saved).value()), text);
    EXPECT_THAT(parseFlagProfile(std::string(text).replace(text.find("1.5"), 3, "-1")).error(),
                testing::HasSubstr("line 2: base-O2-unroll is \"-1\""));
}

} // namespace
} // namespace aira::train
