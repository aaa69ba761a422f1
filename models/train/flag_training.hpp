#pragma once

#include "train/flag_profile.hpp"

namespace aira::train {

/// Keeps the samples, and sets how far each one's word carries to what predicts the other programs best.
tl::expected<flags::FlagModel, std::string> fitFlags(const FlagProfile& samples, std::size_t count);

/// Geometric means of the speed of the best of a kernel's versions, over the plainest flag set's.
struct FlagEvaluation {
    std::size_t programs = 0;
    std::size_t samples = 0;
    std::size_t count = 0; ///< Of the versions.
    double random = 1;
    double fixed = 1; ///< With the sets that suit the other programs best, whatever the kernel.
    double model = 1;
    double exhaustive = 1;
};

/// Predicts each program's kernels with a model that has seen none of them.
tl::expected<FlagEvaluation, std::string> evaluateFlags(const FlagProfile& samples, std::size_t count,
                                                        std::uint32_t seed);

std::string formatTable(const FlagEvaluation& evaluation);
std::string formatJson(const FlagEvaluation& evaluation);

} // namespace aira::train
