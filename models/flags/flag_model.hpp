/// Predicts which few flag sets are worth compiling for a kernel.
///
/// The versions race at run time, so what counts is the best of the few, and four near copies of the likeliest winner
/// are a poor choice. The model therefore keeps the kernels that it was trained on. It weighs them by how much they
/// resemble the new one, and then picks, one at a time, the set that adds most to what those kernels would have gained
/// from the sets picked so far.
#pragma once

#include "flags/flag_set.hpp"
#include "flags/shape.hpp"

#include <tl/expected.hpp>

#include <span>
#include <vector>

namespace aira::flags {

/// A kernel that has been timed with every flag set.
struct Example {
    Shape shape{};
    std::array<double, kFlagSets> gains{}; ///< The logarithm of each set's speed over that of set 0.

    /// With these versions beside set 0, which stands for the original.
    [[nodiscard]] double bestGain(std::span<const int> ids) const;
};

struct FlagModel {
    std::vector<Example> examples;
    double reach = 1;         ///< The distance between shapes at which an example's weight has fallen to 1/e.
    Isa widest = Isa::V4Wide; ///< That the examples were timed with.

    /// `count` of the `allowed` sets, the most promising first. Of several, one is undemanding, if any allowed is.
    /// Without the original to fall back on, they must also make up for it.
    [[nodiscard]] std::vector<int> choose(const Shape& shape, std::size_t count, std::span<const int> allowed,
                                          bool withOriginal = true) const;

    /// The same. A model that knows nothing of AVX-512 adds its favourite with that, for the tuner to try.
    [[nodiscard]] std::vector<int> chooseToBuild(const Shape& shape, std::size_t count, std::span<const int> allowed,
                                                 bool withOriginal) const;
};

std::vector<int> flagSetsUpTo(Isa widest);

std::string formatFlagModel(const FlagModel& model);

tl::expected<FlagModel, std::string> parseFlagModel(std::string_view text);
/// The error starts with the path.
tl::expected<FlagModel, std::string> loadFlagModel(const std::string& path);

} // namespace aira::flags
