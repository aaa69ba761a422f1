#pragma once

#include "config/settings.hpp"

namespace aira::airad {

/// Serves `options.socket` until SIGINT or SIGTERM. On SIGHUP it loads the settings again.
tl::expected<void, std::string> serve(const Options& options, Settings settings);

} // namespace aira::airad
