/// Tells the program's calls to libc from those of the system and of AIRA itself.
#pragma once

#include "memory/range.hpp"

namespace aira::memory {

enum class Caller : std::uint8_t {
    Program,
    System, ///< libc, the loader or OpenMP. They hand their memory to the kernel in ways that we cannot see
    Runtime ///< libaira or the GPU's driver, which must never wait for libaira
};

/// Thread-local storage that needs neither a call nor an allocation to reach.
#define AIRA_THREAD_LOCAL [[gnu::tls_model("initial-exec")]] constinit thread_local

struct CallerState {
    Range programCode; ///< the library of the program's that called last
    bool insideRuntime = false;
    bool openingDevice = false;
};

AIRA_THREAD_LOCAL inline CallerState callerState;

Caller identifyCaller(Address returnAddress);

/// Whether the caller is the program, as far as can be told without a lookup.
inline bool isKnownProgramCode(const void* returnAddress) {
    return !callerState.insideRuntime && callerState.programCode.holds(addressOf(returnAddress));
}

inline Caller callerAt(const void* returnAddress) {
    if (isKnownProgramCode(returnAddress)) [[likely]]
        return Caller::Program;
    return callerState.insideRuntime ? Caller::Runtime : identifyCaller(addressOf(returnAddress));
}

/// While it lives, every call on this thread counts as the runtime's, whichever library makes it.
class InsideRuntime {
public:
    InsideRuntime() : previous_(callerState.insideRuntime) { callerState.insideRuntime = true; }
    InsideRuntime(const InsideRuntime&) = delete;
    InsideRuntime& operator=(const InsideRuntime&) = delete;
    ~InsideRuntime() { callerState.insideRuntime = previous_; }

private:
    bool previous_;
};

} // namespace aira::memory
