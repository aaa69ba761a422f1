#pragma once

#include "toolchain.hpp"

namespace aira::driver {

/// Writes the dependency files that the command asks for, by letting the host compiler read the user's sources: those
/// of a partitioned source would name temporary files and AIRA's headers. Prints nothing; returns whether it worked.
bool writeDependencyFiles(const CommandLine& command, Toolchain& toolchain);

} // namespace aira::driver
