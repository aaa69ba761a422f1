#pragma once

#include "predictor/roofline.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace aira {

/// What a network is shown, and what its two outputs mean.
enum class Layout : std::uint8_t {
    Published, ///< Logarithms of the published twelve features in; logarithms of the seconds out.
    Extended,  ///< Logarithms of ratios of all features in; logarithms of the roofline estimate's error out.
};

/// No layer is wider, so that a prediction fits on the stack.
inline constexpr std::size_t kMaxLayerWidth = 64;
/// No output is larger, so that its exponential is finite.
inline constexpr double kMaxLogRatio = 100;

using Activations = std::array<double, kMaxLayerWidth>;

/// A network's inputs for one launch. The trainer and the predictor share this, so that they cannot disagree.
struct Encoding {
    Activations inputs{};
    Prediction baseline; ///< The outputs are logarithms of the time over this.
};

std::size_t inputCount(Layout layout) noexcept;
Encoding encode(Layout layout, const Rates& rates, const Features& features) noexcept;

struct Layer {
    std::size_t inputs = 0;
    std::size_t outputs = 0;
    bool squashed = false;       ///< Whether tanh follows.
    std::vector<double> weights; ///< For each output: its bias, then a weight for each input.
};

struct Bounds {
    double low = 0;
    double high = 0;
};

/// A trained network as plain matrices; scaling and PCA are folded into the first.
struct Network {
    Layout layout = Layout::Extended;
    Rates rates; ///< Of the estimate that it corrects.
    /// What training saw. Inputs and outputs are clamped to it, because a network extrapolates arbitrarily.
    std::vector<Bounds> inputBounds;
    std::array<Bounds, 2> outputBounds{};
    std::vector<Layer> layers;
    Speeds speeds; ///< From calibration.
};

/// The network must be well formed, as parseNetwork() and the trainer ensure.
Prediction evaluate(const Network& network, const Features& features) noexcept;

} // namespace aira
