#pragma once

#include "train/profile.hpp"

namespace aira::train {

/// Adds samples to a profile, which is created if need be, and returns all that it then holds. Processes that add to
/// one file take turns, so none loses another's rows. The error names the file.
tl::expected<Profile, std::string> addToProfile(const std::string& path, const Profile& samples);

} // namespace aira::train
