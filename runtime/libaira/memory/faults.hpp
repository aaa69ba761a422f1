/// Catches the host's touches of resident pages, and passes every other segmentation fault on.
///
/// The handler is installed at the first launch and stays. The program's own action for SIGSEGV, whenever it is set,
/// is only recorded, and is carried out for faults that are not ours.
///
/// The faulting thread fetches its page itself. Waking a service thread would cost more than the fetch, and far more
/// while an OpenMP team spins on every core. That is safe because the fault is synchronous: it cannot happen inside
/// libc's allocator, the driver or libaira, whose memory is never protected.
#pragma once

#include <csignal>

namespace aira::memory {

/// With the memory lock held.
void installFaultHandler();

/// Does for SIGSEGV what `sigaction` would.
int exchangeFaultAction(const struct sigaction* action, struct sigaction* previous);

} // namespace aira::memory
