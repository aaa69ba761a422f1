#pragma once

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace aira::memory {

/// Set once the program has a signal handler. Until then, deferring signals costs nothing.
inline constinit std::atomic<bool> programHandlesSignals = false;

/// While it lives, the program's handlers do not run on this thread. One that touched resident data, or made a system
/// call, would wait for a lock that the code beneath it holds.
class DeferredSignals {
public:
    DeferredSignals() : deferred_(programHandlesSignals.load(std::memory_order_relaxed)) {
        if (!deferred_)
            return;
        sigset_t blocked;
        sigfillset(&blocked);
        for (const int synchronous : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
            sigdelset(&blocked, synchronous);
        pthread_sigmask(SIG_BLOCK, &blocked, &previous_);
    }
    DeferredSignals(const DeferredSignals&) = delete;
    DeferredSignals& operator=(const DeferredSignals&) = delete;
    ~DeferredSignals() {
        if (deferred_)
            pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
    }

private:
    bool deferred_;
    sigset_t previous_;
};

} // namespace aira::memory
