#pragma once

#include "report/summary.hpp"

namespace aira::report {

struct Advice {
    double seconds = 0; ///< The time that the change acts on, and so the most that it can save.
    std::string change;
    std::string evidence;
};

/// The three changes with the most time at stake, leaving out any with less than 1% of the run.
std::vector<Advice> advise(const Summary& summary);

} // namespace aira::report
