/// A goal that is taken has usable limits, and means the same when it is read back from the trace.
#include "fuzz.hpp"
#include "power/point.hpp"

#include <cmath>

using namespace aira::power;

void fuzz(std::string_view bytes) {
    const auto goal = parseGoal(bytes);
    if (!goal)
        return;
    const auto again = parseGoal(goal->text);
    REQUIRE(again && again->objective == goal->objective && again->limits == goal->limits);
    const double advantage = Judge(*goal, {20, 50}).advantage({1, {100, 60}}, {0.5, {30, 400}});
    REQUIRE(std::isfinite(advantage) && advantage > 0);
}
