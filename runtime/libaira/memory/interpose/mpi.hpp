#pragma once

namespace aira::memory {

/// If the process is linked to MPI, makes its calls bring their buffers home. False if that was needed and failed, so
/// that no page may be protected.
bool interposeMpi();

} // namespace aira::memory
