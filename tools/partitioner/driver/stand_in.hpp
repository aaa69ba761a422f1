#pragma once

#include "toolchain.hpp"

namespace aira::driver {

/// Where a rewritten source is put, and the flags that make the host compiler take it for the user's file: it must
/// find the same headers under the same names, and debug information must name the original.
struct StandIn {
    Path path;
    Words flagsBefore; ///< These go before the user's flags,
    Words flagsAfter;  ///< and these after them.
    std::optional<Temporary> hiddenFile;
};

/// Fails if the stand-in would have to lie beside `source`, in a folder that cannot be written.
std::optional<StandIn> prepareStandIn(const CommandLine& command, const Path& source, Toolchain& toolchain);

} // namespace aira::driver
