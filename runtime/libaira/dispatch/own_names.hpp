/// ISO C lets a program call its own functions and variables `write`, `open` or `flock`, and some do. The loader then
/// gives them to every library in place of libc's.
///
/// libaira is linked with `--wrap` for those that it uses, so that its calls go straight to the kernel. The GPU's
/// driver cannot be helped in that way, and must not be loaded into such a program.
#pragma once

namespace aira {

/// A name that the driver needs from libc and that the executable defines itself, or null.
const char* nameTakenFromDriver();

} // namespace aira
