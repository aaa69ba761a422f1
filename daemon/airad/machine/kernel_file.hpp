#pragma once

#include <string>

namespace aira::airad {

/// A file of /proc or /sys, whose size is not known until it is read. Empty if it cannot be.
std::string readKernelFile(const std::string& path);

} // namespace aira::airad
