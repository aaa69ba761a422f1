#pragma once

#include "command_line.hpp"

namespace aira::driver {

/// The compiler that does the work: `AIRA_CC` or `AIRA_CXX`, by default `cc` or `c++`.
struct HostCompiler {
    Words command; ///< Its path, after a launcher such as ccache if the variable names one.
    Words flags;   ///< What followed in the variable, as in `gcc -std=gnu99`.
};

/// Looks along PATH, passing over links to aira-cc itself so that one can be installed under the name `cc`.
tl::expected<HostCompiler, std::string> findHostCompiler(Personality personality);

/// Notes in the environment that aira-cc is running, and fails if it has come back to itself through other programs.
tl::expected<void, std::string> guardAgainstRecursion();

/// The folder that holds this installation's `bin`, `include` and `lib`.
std::string installationPrefix();

} // namespace aira::driver
