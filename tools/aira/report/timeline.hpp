#pragma once

#include "report/summary.hpp"

namespace aira::report {

/// HTML with a strip of SVG for each lane that was used. Its size does not depend on the number of events: time is cut
/// into columns, each as tall as the lane was busy and coloured by the kernel that took most of it.
std::string drawTimeline(const Summary& summary);

} // namespace aira::report
