/// Variants' timings that load give finite estimates, and still load after they have learned more and been saved.
#include "components/time_model.hpp"
#include "fuzz.hpp"
#include "resealed.hpp"

#include <cmath>

using namespace aira::components;

void fuzz(std::string_view bytes) {
    auto models = aira::unseal(kVariantsFile.format, resealed(kVariantsFile.format, bytes)).and_then(TimeModel::parse);
    if (!models)
        return;
    for (auto& [name, model] : *models) {
        for (const int lookup : {AIRA_NEAREST, AIRA_EXACT, AIRA_CONVEX}) {
            aira_component component{};
            component.lookup = lookup;
            for (const double work : {1.0, 1e3, 1e15}) {
                aira_call call{};
                call.work = work;
                const double seconds = model.estimate(component, call).seconds;
                REQUIRE(std::isfinite(seconds) && seconds >= 0);
                model.record({work, {}, 1e-3}, lookup);
            }
        }
    }
    const std::string written = TimeModel::serialise(*models);
    REQUIRE(TimeModel::parse(written).map(TimeModel::serialise) == written);
}
