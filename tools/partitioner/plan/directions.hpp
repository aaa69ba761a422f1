#pragma once

#include "plan/site.hpp"

namespace aira {

/// What the `#pragma aira` lines before one directive ask for.
struct Directions {
    bool cpuOnly = false;                              ///< devices(cpu)
    std::optional<bool> fixedTeam;                     ///< team(fixed) or team(any)
    std::optional<std::vector<std::string>> interface; ///< interface(a, b): all that it may capture
    bool partition = true;                             ///< partition(off): no stub at all
    std::vector<std::string> scratch;                  ///< scratch(t): shared, but each iteration's own
    std::vector<std::string> discard;                  ///< discard(t): nobody reads what the loop leaves in it
};

/// Adds the tokens of one pragma, after `aira`, to `directions`. Returns what is wrong with them, or "".
std::string readDirections(const std::vector<std::string>& words, Directions& directions);

/// Changes the captures of `site` as `directions` say. Returns what is wrong with them, or "".
std::string applyDirections(const Directions& directions, Site& site);

/// The names of the user's variables among the captures.
std::vector<std::string> interfaceOf(const KernelPlan& plan);

} // namespace aira
