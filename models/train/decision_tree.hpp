#pragma once

#include "train/profile.hpp"

namespace aira::train {

/// A baseline after Grewe, Wang and O'Boyle: a decision tree on four ratios, which names a device and no times.
///
/// `gpuWins` labels `training`. Returns whether each of `unseen` is sent to the GPU.
std::vector<bool> classifyByTree(const Profile& training, const std::vector<bool>& gpuWins, const Profile& unseen);

} // namespace aira::train
