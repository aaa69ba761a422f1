#pragma once

#include "toolchain.hpp"

namespace aira::driver {

/// Compiles one C or C++ source to `output`, an object or with `-S` assembly, and returns the host compiler's status.
///
/// What is compiled is the partitioned source where that works, and otherwise the user's own. The user sees only
/// diagnostics about their own code. Dependency files are not written here.
int compile(const CommandLine& command, const Argument& input, const Path& output, Toolchain& toolchain);

/// Where `-c` or `-S` puts what it makes of `input`.
Path compiledName(const CommandLine& command, const Argument& input);

} // namespace aira::driver
