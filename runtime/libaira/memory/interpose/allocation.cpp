/// The program's allocations come from our heap. Those of the system and of the runtime stay with libc, as does
/// whatever the heap cannot serve; `free` and `realloc` go by the address.
#include "memory/heap/heap.hpp"
#include "memory/interpose/interpose.hpp"

#include <cerrno>
#include <cstring>

extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* memory, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void* memory);
}

namespace aira::memory {
namespace {

void* allocateFor(Caller caller, std::size_t size) {
    void* memory = caller == Caller::Program ? heap::allocate(size) : nullptr;
    return memory != nullptr ? memory : __libc_malloc(size);
}

/// Apart, so that the common case of `malloc` needs no stack frame.
[[gnu::noinline]] void* allocateSlowly(std::size_t size, const void* returnAddress) {
    return allocateFor(callerAt(returnAddress), size);
}

void* allocateAlignedFor(Caller caller, std::size_t alignment, std::size_t size) {
    void* memory = nullptr;
    if (caller == Caller::Program && std::has_single_bit(alignment))
        memory = heap::allocateAligned(size, alignment);
    return memory != nullptr ? memory : __libc_memalign(alignment, size);
}

void* reallocateFor(Caller caller, void* memory, std::size_t size) {
    if (memory == nullptr)
        return allocateFor(caller, size);
    if (!heap::owns(memory))
        return __libc_realloc(memory, size);
    void* moved = nullptr;
    if (size > 0) {
        if ((moved = heap::reallocate(memory, size)) != nullptr)
            return moved;
        if ((moved = __libc_malloc(size)) == nullptr)
            return nullptr;
        std::memcpy(moved, memory, std::min(size, heap::allocationAt(addressOf(memory))->size()));
    }
    heap::release(memory);
    return moved;
}

char* duplicateFor(Caller caller, const char* text, std::size_t length) {
    auto* copy = static_cast<char*>(allocateFor(caller, length + 1));
    if (copy != nullptr) {
        std::memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

} // namespace

AIRA_INTERPOSE(void*, malloc, std::size_t size) {
    const void* from = __builtin_return_address(0);
    void* memory = isKnownProgramCode(from) ? heap::allocateQuickly(size) : nullptr;
    return memory != nullptr ? memory : allocateSlowly(size, from);
}

AIRA_INTERPOSE(void, free, void* memory) {
    if (heap::isSlot(memory) || heap::owns(memory))
        heap::release(memory);
    else
        __libc_free(memory);
}

AIRA_INTERPOSE(void*, calloc, std::size_t count, std::size_t size) {
    std::size_t bytes = 0;
    void* memory = nullptr;
    if (AIRA_CALLER() == Caller::Program && !__builtin_mul_overflow(count, size, &bytes))
        memory = heap::allocateZeroed(bytes);
    return memory != nullptr ? memory : __libc_calloc(count, size);
}

AIRA_INTERPOSE(void*, realloc, void* memory, std::size_t size) {
    return reallocateFor(AIRA_CALLER(), memory, size);
}

AIRA_INTERPOSE(void*, memalign, std::size_t alignment, std::size_t size) {
    return allocateAlignedFor(AIRA_CALLER(), alignment, size);
}

AIRA_INTERPOSE(void*, aligned_alloc, std::size_t alignment, std::size_t size) {
    if (!std::has_single_bit(alignment))
        return AIRA_NEXT(aligned_alloc)(alignment, size); // versions of libc differ on this
    return allocateAlignedFor(AIRA_CALLER(), alignment, size);
}

AIRA_INTERPOSE(int, posix_memalign, void** result, std::size_t alignment, std::size_t size) {
    if (!std::has_single_bit(alignment) || alignment < sizeof(void*))
        return EINVAL;
    void* memory = allocateAlignedFor(AIRA_CALLER(), alignment, size);
    if (memory == nullptr)
        return ENOMEM;
    *result = memory;
    return 0;
}

AIRA_INTERPOSE(void*, valloc, std::size_t size) {
    return allocateAlignedFor(AIRA_CALLER(), kPageBytes, size);
}

AIRA_INTERPOSE(void*, pvalloc, std::size_t size) {
    return allocateAlignedFor(AIRA_CALLER(), kPageBytes, std::max(size, roundUp(size, kPageBytes)));
}

AIRA_INTERPOSE(std::size_t, malloc_usable_size, void* memory) {
    if (const std::optional<Range> bytes = heap::allocationAt(addressOf(memory)))
        return bytes->size();
    return AIRA_NEXT(malloc_usable_size)(memory);
}

// libc would count these as its own allocations. They must match `free`, which may be another allocator's.

AIRA_INTERPOSE(void*, reallocarray, void* memory, std::size_t count, std::size_t size) {
    std::size_t bytes = 0;
    if (!interposedFirst || __builtin_mul_overflow(count, size, &bytes))
        return AIRA_NEXT(reallocarray)(memory, count, size);
    return reallocateFor(AIRA_CALLER(), memory, bytes);
}

AIRA_INTERPOSE(char*, strdup, const char* text) {
    return interposedFirst ? duplicateFor(AIRA_CALLER(), text, std::strlen(text)) : AIRA_NEXT(strdup)(text);
}

AIRA_INTERPOSE(char*, strndup, const char* text, std::size_t limit) {
    return interposedFirst ? duplicateFor(AIRA_CALLER(), text, strnlen(text, limit)) : AIRA_NEXT(strndup)(text, limit);
}

} // namespace aira::memory
