#pragma once

#include "toolchain.hpp"

namespace aira::driver {

/// Links `arguments`, which are the command's own with objects in place of the sources compiled already. If the result
/// holds regions, replaces it by one with their device code and libaira. Returns the host compiler's status.
int link(const CommandLine& command, const std::vector<Argument>& arguments, Toolchain& toolchain);

} // namespace aira::driver
