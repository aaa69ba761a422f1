#pragma once

#include "train/profile.hpp"

#include <span>

namespace aira::train {

/// Predicted against measured seconds, with a panel for each device, as SVG.
std::string plotPredictions(const Profile& samples, std::span<const Prediction> predicted);

} // namespace aira::train
