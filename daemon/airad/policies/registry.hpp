#pragma once

#include "aira/policy.hpp"

#include <tl/expected.hpp>

#include <memory>
#include <string>
#include <vector>

namespace aira::airad {

std::vector<std::string> builtInPolicyNames();

/// `name` is a built-in policy's or, if it has a slash, the path of a shared library.
tl::expected<std::unique_ptr<Policy>, std::string> makePolicy(const std::string& name);

} // namespace aira::airad
