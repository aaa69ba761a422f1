/// A profile that loads holds usable numbers, and loses nothing when `aira-train profile` writes it again.
#include "train/profile.hpp"
#include "fuzz.hpp"

#include <cmath>

using namespace aira;
using namespace aira::train;

void fuzz(std::string_view bytes) {
    const auto profile = parseProfile(bytes);
    if (!profile)
        return;
    for (const Sample& sample : *profile) {
        REQUIRE(!sample.program.empty() && sample.measured.cpuSeconds > 0 && sample.measured.gpuSeconds > 0);
        for (const FeatureField& field : kFeatureFields)
            REQUIRE(std::isfinite(sample.features.*field.member) && sample.features.*field.member >= 0);
    }
    const std::string written = formatProfile(*profile);
    REQUIRE(parseProfile(written).map(formatProfile) == written);

    // A repeated run has to recognise its commands, whatever their arguments.
    if (!profile->empty() && bytes.find("\r\n") == bytes.npos) {
        Sample sample = profile->front();
        sample.command = "'" + std::string(bytes) + "'";
        const auto read = parseProfile(formatProfile({sample}));
        REQUIRE(read && read->size() == 1 && read->front().command == sample.command);
    }
}
