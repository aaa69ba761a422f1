#pragma once

#include "predictor/roofline.hpp"
#include "train/profile.hpp"

#include <span>

namespace aira::train {

/// The rates with which the roofline comes nearest to the samples, each counted by its weight. A rate that they say
/// nothing of stays as it was.
Rates fitRates(const Profile& samples, std::span<const double> weights);

} // namespace aira::train
