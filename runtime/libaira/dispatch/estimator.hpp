#pragma once

#include "predictor/features.hpp"

namespace aira {

struct Estimate {
    Prediction prediction;
    const char* source = ""; ///< For reasons, such as "airad's model".
};

/// Asks airad's model if a daemon answers, and otherwise the same model in this process, loaded at first need.
/// Takes up to a round trip, so keep the answer.
Estimate estimate(const Features& features);

} // namespace aira
