#pragma once

#include "config/settings.hpp"
#include "server/service_manager.hpp"

namespace aira::airad {

/// Serves `options.socket` until SIGINT or SIGTERM. On SIGHUP it loads the settings again.
/// An inherited socket takes the place of the one that the options name.
tl::expected<void, std::string> serve(const Options& options, Settings settings, InheritedSockets inherited);

} // namespace aira::airad
