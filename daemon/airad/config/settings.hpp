#pragma once

#include "aira/policy.hpp"
#include "config/config.hpp"
#include "config/options.hpp"
#include "predictor/model.hpp"

namespace aira::airad {

/// All that a reload replaces, loaded and checked, so that it can be applied whole or not at all.
struct Settings {
    Config config; ///< With the command line applied. `model` is empty only if there is no file at all.
    std::unique_ptr<Policy> policy;
    Model model;
};

tl::expected<Settings, std::string> loadSettings(const Options& options);

} // namespace aira::airad
