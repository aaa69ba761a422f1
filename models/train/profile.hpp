#pragma once

#include "predictor/features.hpp"

#include <tl/expected.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace aira::train {

/// One kernel at one size and team, timed on both devices. A row of a profile.
struct Sample {
    std::string program; ///< Evaluation holds out all of a program's samples together.
    std::string command;
    std::string kernel;
    std::string device; ///< "gpu", or "emu" for a rehearsal.
    Features features;
    Prediction measured;
};

using Profile = std::vector<Sample>;

/// CSV with a header row. Every row carries the format's version, so files can be joined, sorted and filtered.
std::string formatProfile(const Profile& profile);

/// Also reads a profile that a spreadsheet has saved, or several that have been joined end to end.
tl::expected<Profile, std::string> parseProfile(std::string_view bytes);

/// All the samples in these files. The error names the file.
tl::expected<Profile, std::string> readProfiles(const std::vector<std::string>& paths);

} // namespace aira::train
