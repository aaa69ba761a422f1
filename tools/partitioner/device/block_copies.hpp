#pragma once

#include "device/kernel.hpp"

namespace aira {

/// Writes long `memcpy`, `memmove` and `memset` calls on the host's memory as loops, whose trips threads can then
/// share. Left alone, each would be one thread going byte by byte.
void expandBlockCopies(Kernel& kernel);

} // namespace aira
