#include "predictor/features.hpp"

#include <algorithm>
#include <cmath>

namespace aira {

Features sanitised(Features features) noexcept {
    constexpr double kLargest = 1e18; // Products of a few features must stay finite.
    for (const FeatureField& field : kFeatureFields) {
        double& value = features.*field.member;
        value = std::isfinite(value) ? std::clamp(value, 0.0, kLargest) : 0;
    }
    features.cpuThreads = std::max(features.cpuThreads, 1.0);
    return features;
}

} // namespace aira
