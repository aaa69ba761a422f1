#pragma once

#include "predictor/network.hpp"
#include "train/profile.hpp"

#include <cstdint>

namespace aira::train {

struct FitOptions {
    Layout layout = Layout::Extended;
    int components = 0; ///< Principal components; 0 for as many as keep 99% of the variance.
    int hidden = 8;     ///< Neurons in each network.
    int networks = 4;   ///< Each sees another draw of the samples, and their answers are averaged.
    std::uint32_t seed = 1;

    /// 12 features, 7 components and one network of 9 hidden neurons.
    static FitOptions published() { return {Layout::Published, 7, 9, 1}; }
};

inline constexpr std::size_t kMinSamples = 8;

/// Scaling, PCA and OpenCV's multi-layer perceptron. The same samples and options give the same network.
tl::expected<Network, std::string> fit(const Profile& samples, const FitOptions& options);

} // namespace aira::train
