#include "memory/interpose/interpose.hpp"

#include "memory/host_access.hpp"
#include "memory/interpose/mpi.hpp"
#include "memory/manager.hpp"
#include "memory/redirect.hpp"

#include <dlfcn.h>

#include <cerrno>

namespace aira::memory {
namespace {

bool comesToUs(const char* name) {
    void* definition = dlsym(RTLD_DEFAULT, name);
    if (definition == nullptr)
        return false;
    return identifyCaller(addressOf(definition)) == Caller::Runtime || isLinkageStub(definition);
}

[[gnu::constructor]] void startUp() {
    bool first = true;
    for (const char* name : {"malloc", "free", "sigaction", "munmap"})
        first = first && comesToUs(name);
    if (first && interposeMpi())
        allowProtection();
    else
        const Locked manager; // registers the heap's fork handlers
    interposedFirst = first;
}

} // namespace

void* lookUpNext(const char* name) {
    const int savedErrno = errno;
    void* next = dlsym(RTLD_NEXT, name);
    errno = savedErrno;
    return next;
}

/// The CUDA driver shuts itself down in an exit handler, which would run before the program's own earlier handlers
/// and static destructors, and those may read results. The operating system cleans up just as well.
AIRA_INTERPOSE(int, __cxa_atexit, void (*handler)(void*), void* argument, void* library) {
    if (callerState.openingDevice && identifyCaller(reinterpret_cast<Address>(handler)) == Caller::Runtime) {
        flags.driverOutlivesExit = true;
        return 0;
    }
    return AIRA_NEXT(__cxa_atexit)(handler, argument, library);
}

} // namespace aira::memory
