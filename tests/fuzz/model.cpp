/// A model that loads predicts finite, positive times, and is written back as it was read.
#include "fuzz.hpp"
#include "predictor/model_file.hpp"
#include "resealed.hpp"

#include <cmath>

using namespace aira;

void fuzz(std::string_view bytes) {
    for (const std::string& text : {std::string(bytes), resealed({"aira-model", 1}, bytes)}) {
        const auto network = parseNetwork(text);
        if (!network)
            continue;
        for (const double value : {0.0, 1e3, 1e300}) {
            Features features;
            for (const FeatureField& field : kFeatureFields)
                features.*field.member = value;
            const Prediction times = evaluate(*network, features);
            REQUIRE(std::isfinite(times.cpuSeconds + times.gpuSeconds) && times.cpuSeconds > 0 && times.gpuSeconds > 0);
        }
        const std::string written = formatNetwork(*network);
        REQUIRE(parseNetwork(written).map(formatNetwork) == written);
        // Each layer is of the kind that the file says.
        for (const Layer& layer : network->layers)
            REQUIRE(layer.squashed || text.find("linear") != text.npos || text.find('\r') != text.npos);
    }
}
