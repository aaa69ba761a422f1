#pragma once

#include "report/summary.hpp"

namespace aira::report {

/// Gives the costliest accesses their source lines, through addr2line, and merges those of one line. Without that tool,
/// the module or its debug information, an access is named by its function or its address.
void findSourceLines(std::vector<HostAccess>& accesses);

} // namespace aira::report
