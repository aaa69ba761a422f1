#pragma once

#include "flags/flag_model.hpp"

namespace aira::train {

/// One kernel at one size, timed with every flag set that the processor can run. A row of a flag profile.
struct FlagSample {
    std::string program;
    std::string command;
    std::string kernel;
    flags::Example example;
    flags::Isa widest = flags::Isa::Base;
};

using FlagProfile = std::vector<FlagSample>;

/// CSV, with a column for each trait, and one for each flag set that holds its speed over the plainest's.
std::string formatFlagProfile(const FlagProfile& profile);
tl::expected<FlagProfile, std::string> parseFlagProfile(std::string_view bytes);

/// All the samples in these files. The error names the file.
tl::expected<FlagProfile, std::string> readFlagProfiles(const std::vector<std::string>& paths);

} // namespace aira::train
