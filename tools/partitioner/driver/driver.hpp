#pragma once

#include "command_line.hpp"

namespace aira::driver {

/// Does what `cc` or `c++` would do with these arguments, adding AIRA wherever OpenMP is compiled or linked. Returns
/// the exit status, unless this process has become the host compiler.
int drive(const Words& arguments, Personality personality);

} // namespace aira::driver
