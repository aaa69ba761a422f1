#pragma once

namespace aira {

/// Lets a process that is about to end do so without waiting for the GPU's driver.
///
/// The driver takes 0.15 s to clean up, inside whichever process closes its files last. So those files, and no others,
/// are left to a `cat` that reads a pipe from this process, and therefore ends just after it. Does nothing if the
/// driver is not open, or if any step fails.
void leaveDriverToHeir();

} // namespace aira
