#pragma once

#include "predictor/network.hpp"

#include <tl/expected.hpp>

#include <string>
#include <string_view>

namespace aira {

/// The contents of a `*.model` file.
std::string formatNetwork(const Network& network);

/// Gives only networks that evaluate() can run. The error completes the sentence "FILE: ...".
tl::expected<Network, std::string> parseNetwork(std::string_view text);

} // namespace aira
