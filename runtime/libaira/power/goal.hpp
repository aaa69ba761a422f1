#pragma once

#include <tl/expected.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace aira::power {

enum class Objective : std::uint8_t { Time, Energy, EnergyDelay, ThroughputPerWattSquared };

/// What is metered.
enum class Rail : std::uint8_t { Both, Cpu, Gpu };

struct Limit {
    enum class Kind : std::uint8_t {
        Seconds, ///< Of a launch,
        Joules,  ///< and the same.
        Watts    ///< On average.
    };

    Kind kind = Kind::Seconds;
    double bound = 0;
    Rail rail = Rail::Both;

    friend bool operator==(const Limit&, const Limit&) = default;
};

struct Goal {
    Objective objective = Objective::Time;
    std::vector<Limit> limits{}; ///< The first matters most, and each matters more than the objective.
    std::string text = "fastest";

    /// Whether it is what AIRA does anyway, with no thought of energy.
    [[nodiscard]] bool isPlain() const { return objective == Objective::Time && limits.empty(); }
};

inline constexpr std::size_t kLongestGoal = 1024;

/// Reads such words as "least energy within 10 ms a call". The error says what is wrong, and shows the syntax.
tl::expected<Goal, std::string> parseGoal(std::string_view text);

} // namespace aira::power
