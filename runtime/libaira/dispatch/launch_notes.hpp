#pragma once

#include "dispatch/launch.hpp"
#include "dispatch/verification.hpp"
#include "power/ledger.hpp"

#include <optional>
#include <string>

namespace aira {

/// What only a launch that is traced, verified or refused needs.
struct Launch::Notes {
    std::string text;
    const char* device = "cpu";
    const char* entry = "";
    std::optional<double> deviceSeconds;
    std::optional<double> transferSeconds;
    std::optional<double> kernelSeconds;
    std::optional<Features> features;
    std::optional<power::Usage> usage;
    std::optional<Verification> verification;
};

} // namespace aira
