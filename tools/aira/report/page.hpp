#pragma once

#include "report/summary.hpp"

namespace aira::report {

/// One HTML page, which loads nothing, runs no script and stays under 10 MB whatever the trace holds.
std::string formatPage(const Summary& summary, std::string_view traceName);

} // namespace aira::report
