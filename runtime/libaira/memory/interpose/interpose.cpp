#include "memory/interpose/interpose.hpp"

#include "memory/host_access.hpp"
#include "memory/manager.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cerrno>

namespace aira::memory {
namespace {

bool comesToUs(const char* name) {
    void* definition = dlsym(RTLD_DEFAULT, name);
    if (definition == nullptr)
        return false;
    if (identifyCaller(addressOf(definition)) == Caller::Runtime)
        return true;
    // A position-dependent executable that takes a function's address has a stub for it, but does not define it.
    Dl_info info;
    ElfW(Sym)* symbol = nullptr;
    return dladdr1(definition, &info, reinterpret_cast<void**>(&symbol), RTLD_DL_SYMENT) != 0 && symbol != nullptr &&
           symbol->st_shndx == SHN_UNDEF;
}

[[gnu::constructor]] void startUp() {
    bool first = true;
    for (const char* name : {"malloc", "free", "sigaction", "munmap"})
        first = first && comesToUs(name);
    if (first)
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
