#include "memory/callers.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <string_view>

namespace aira::memory {
namespace {

struct KnownLibrary {
    Range code;
    Caller caller = Caller::Program;
};

AIRA_THREAD_LOCAL KnownLibrary lastLibrary;

Caller callerNamed(std::string_view path) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    for (const char* prefix : {"libc.so", "ld-linux", "libgomp", "libomp", "libiomp", "libgcc_s"}) {
        if (name.starts_with(prefix))
            return Caller::System;
    }
    for (const char* prefix : {"libcuda.", "libnvidia-", "libcublas", "libcufft"}) {
        if (name.starts_with(prefix))
            return Caller::Runtime;
    }
    return Caller::Program;
}

/// A signal handler can look at any moment, and must see the old range, an empty one or the new one.
void remember(Range& cache, Range code) {
    cache.end = 0;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    cache.begin = code.begin;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    cache.end = code.end;
}

} // namespace

Caller identifyCaller(Address returnAddress) {
    if (lastLibrary.code.holds(returnAddress))
        return lastLibrary.caller;

    // Unlike dladdr, this takes no lock and allocates nothing.
    dl_find_object found;
    if (_dl_find_object(pointerTo(returnAddress), &found) != 0)
        return Caller::Program;
    const Range code{addressOf(found.dlfo_map_start), addressOf(found.dlfo_map_end)};
    const Caller caller = code.holds(reinterpret_cast<Address>(&identifyCaller))
                              ? Caller::Runtime
                              : callerNamed(found.dlfo_link_map->l_name);

    // A C++ program alternates between itself and libstdc++, so the library before the last is kept too.
    const Range kept = caller == Caller::Program ? callerState.programCode : code;
    remember(lastLibrary.code, {});
    lastLibrary.caller = caller;
    remember(lastLibrary.code, kept);
    if (caller == Caller::Program)
        remember(callerState.programCode, code);
    return caller;
}

} // namespace aira::memory
