#pragma once

#include "dispatch/placement/placer.hpp"

#include <string>
#include <string_view>

namespace aira::placement {

/// Such as "5.1 ms".
std::string duration(double seconds);

/// The reason for a decision with the figures behind it, for the trace. `model` names the source of predictions.
std::string explain(const Decision& decision, std::string_view model);

} // namespace aira::placement
