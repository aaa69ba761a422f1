#pragma once

#include "files.hpp"

namespace aira::driver {

/// Looks through an object for versions of one kernel that came out as the same code. Returns the `#define` lines that
/// leave the repetitions out of its source; nothing if there are none, or if the file holds no machine code.
/// Using them means compiling again, so a few repetitions in a large object are left in.
std::string dropDuplicateVersions(const Path& object);

} // namespace aira::driver
