/// Adapts a model to another machine with a few seconds of measurements.
///
/// That is too little to train a network on, but enough for six numbers: how much faster each device is at starting a
/// launch, at arithmetic and at memory. The network goes on saying how kernels differ from each other.
#pragma once

#include "predictor/network.hpp"
#include "train/profiler.hpp"

namespace aira::train {

/// The speeds with which the network fits the samples best. One that they do not show stays near 1.
tl::expected<Speeds, std::string> calibrate(Network network, const Profile& samples);

/// Builds the installed probe with the aira-cc in `binFolder`, and profiles it.
tl::expected<Profile, std::string> profileProbe(const std::string& binFolder, const ProfileOptions& options);

} // namespace aira::train
