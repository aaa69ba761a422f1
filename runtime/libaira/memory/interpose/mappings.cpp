/// The program's own changes to its address space, and memory that it lends to the system for good.
#include "memory/host_access.hpp"
#include "memory/interpose/interpose.hpp"

#include <aio.h>
#include <pthread.h>
#include <sys/mman.h>

#include <csignal>
#include <cstdio>

namespace aira::memory {
namespace {

bool isTracked(Caller caller) {
    return caller != Caller::Runtime && interposedFirst;
}

/// Empty for a call that is bound to fail.
Range pagesOf(const void* address, std::size_t bytes) {
    return addressOf(address) % kPageBytes == 0 ? Range::clamped(addressOf(address), bytes).outward() : Range{};
}

void lend(Caller caller, const volatile void* memory, std::size_t bytes) {
    if (isTracked(caller) && memory != nullptr)
        noteEscape(Range::clamped(reinterpret_cast<Address>(memory), bytes));
}

/// Some programs make locks by the million, one after another.
void lendWaitable(Caller caller, const void* object) {
    AIRA_THREAD_LOCAL static Range lastPages;
    const Range pages = Range::clamped(addressOf(object), sizeof(pthread_rwlock_t)).outward();
    if (caller == Caller::Program && !lastPages.covers(pages)) {
        lastPages = pages;
        lend(caller, pointerTo(pages.begin), pages.size());
    }
}

} // namespace

AIRA_INTERPOSE(void*, mmap, void* address, std::size_t bytes, int protection, int options, int file, off_t offset) {
    const Caller caller = AIRA_CALLER();
    if (isTracked(caller) && (options & MAP_FIXED) != 0)
        noteUnmapping(pagesOf(address, bytes), true);
    void* mapped = AIRA_NEXT(mmap)(address, bytes, protection, options, file, offset);
    // Files and shared memory can change without a fault, so they are compared at each launch instead.
    const int kind = options & (MAP_TYPE | MAP_ANONYMOUS | MAP_STACK | MAP_GROWSDOWN | MAP_HUGETLB | MAP_LOCKED);
    if (caller == Caller::Program && interposedFirst && mapped != MAP_FAILED && kind == (MAP_PRIVATE | MAP_ANONYMOUS) &&
        protection == (PROT_READ | PROT_WRITE))
        noteMapping(Range::clamped(addressOf(mapped), bytes));
    return mapped;
}

extern "C" [[gnu::visibility("default"), gnu::alias("mmap")]] decltype(airaInterposed_mmap) airaMmap64 asm("mmap64");

AIRA_INTERPOSE(int, munmap, void* address, std::size_t bytes) {
    if (isTracked(AIRA_CALLER()))
        noteUnmapping(pagesOf(address, bytes), false);
    return AIRA_NEXT(munmap)(address, bytes);
}

AIRA_INTERPOSE(void*, mremap, void* address, std::size_t bytes, std::size_t newBytes, int options, void* target) {
    const bool tracked = isTracked(AIRA_CALLER());
    const bool wasNoted = tracked && noteUnmapping(pagesOf(address, bytes), true);
    if (tracked && (options & MREMAP_FIXED) != 0)
        noteUnmapping(pagesOf(target, newBytes), true);
    void* moved = AIRA_NEXT(mremap)(address, bytes, newBytes, options, target);
    if (wasNoted && moved != MAP_FAILED)
        noteMapping(Range::clamped(addressOf(moved), newBytes));
    return moved;
}

AIRA_INTERPOSE(int, mprotect, void* address, std::size_t bytes, int protection) {
    if (isTracked(AIRA_CALLER()))
        noteProtection(pagesOf(address, bytes), protection);
    return AIRA_NEXT(mprotect)(address, bytes, protection);
}

AIRA_INTERPOSE(int, madvise, void* address, std::size_t bytes, int advice) {
    SystemCallBuffers buffers;
    const bool onlyAHint = advice <= MADV_WILLNEED || advice == MADV_HUGEPAGE || advice == MADV_NOHUGEPAGE;
    if (!onlyAHint && isTracked(AIRA_CALLER()))
        buffers.mayReplace(address, bytes);
    return AIRA_NEXT(madvise)(address, bytes, advice);
}

AIRA_INTERPOSE(int, setvbuf, FILE* stream, char* buffer, int mode, std::size_t bytes) {
    lend(AIRA_CALLER(), buffer, bytes);
    return AIRA_NEXT(setvbuf)(stream, buffer, mode, bytes);
}

AIRA_INTERPOSE(void, setbuffer, FILE* stream, char* buffer, std::size_t bytes) {
    lend(AIRA_CALLER(), buffer, bytes);
    AIRA_NEXT(setbuffer)(stream, buffer, bytes);
}

AIRA_INTERPOSE(void, setbuf, FILE* stream, char* buffer) {
    lend(AIRA_CALLER(), buffer, BUFSIZ);
    AIRA_NEXT(setbuf)(stream, buffer);
}

AIRA_INTERPOSE(int, sigaltstack, const stack_t* stack, stack_t* previous) {
    if (stack != nullptr && (stack->ss_flags & SS_DISABLE) == 0)
        lend(AIRA_CALLER(), stack->ss_sp, stack->ss_size);
    return AIRA_NEXT(sigaltstack)(stack, previous);
}

AIRA_INTERPOSE(int, pthread_attr_setstack, pthread_attr_t* attributes, void* stack, std::size_t bytes) {
    lend(AIRA_CALLER(), stack, bytes);
    return AIRA_NEXT(pthread_attr_setstack)(attributes, stack, bytes);
}

// libc aborts if a page is protected between its look at a lock and its call to wait on it.
#define AIRA_INTERPOSE_WAITABLE(name)                                                                                  \
    AIRA_INTERPOSE(int, name, void* object, long second, long third) {                                                 \
        lendWaitable(AIRA_CALLER(), object);                                                                           \
        return AIRA_NEXT(name)(object, second, third);                                                                 \
    }
AIRA_INTERPOSE_WAITABLE(pthread_mutex_init)
AIRA_INTERPOSE_WAITABLE(pthread_cond_init)
AIRA_INTERPOSE_WAITABLE(pthread_rwlock_init)
AIRA_INTERPOSE_WAITABLE(pthread_barrier_init)
AIRA_INTERPOSE_WAITABLE(sem_init)

// libc's own threads carry these out, with every signal blocked.
#define AIRA_INTERPOSE_ASYNCHRONOUS(name)                                                                              \
    AIRA_INTERPOSE(int, name, aiocb* request) {                                                                        \
        lend(AIRA_CALLER(), request, sizeof *request);                                                                 \
        lend(AIRA_CALLER(), request->aio_buf, request->aio_nbytes);                                                    \
        return AIRA_NEXT(name)(request);                                                                               \
    }
AIRA_INTERPOSE_ASYNCHRONOUS(aio_read)
AIRA_INTERPOSE_ASYNCHRONOUS(aio_read64)
AIRA_INTERPOSE_ASYNCHRONOUS(aio_write)
AIRA_INTERPOSE_ASYNCHRONOUS(aio_write64)

} // namespace aira::memory
