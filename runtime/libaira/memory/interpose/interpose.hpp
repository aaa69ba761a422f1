/// How libaira stands in for functions of libc.
#pragma once

#include "memory/callers.hpp"

#include <atomic>

/// Declares and begins the definition of a stand-in. Its name in C++ differs from the symbol, which keeps it clear
/// of the declarations, macros and fortified wrappers in libc's headers.
#define AIRA_INTERPOSE(Result, name, ...)                                                                              \
    extern "C" [[gnu::visibility("default")]] Result airaInterposed_##name(__VA_ARGS__) asm(#name);                    \
    Result airaInterposed_##name(__VA_ARGS__)

/// The definition that the stand-in hides.
#define AIRA_NEXT(name)                                                                                                \
    [] {                                                                                                               \
        static constinit std::atomic<void*> next = nullptr;                                                            \
        return reinterpret_cast<decltype(&airaInterposed_##name)>(::aira::memory::findNext(next, #name));              \
    }()

/// Who called the stand-in that this is written in.
#define AIRA_CALLER() ::aira::memory::callerAt(__builtin_return_address(0))

namespace aira::memory {

void* lookUpNext(const char* name);

/// Lazily, since other libraries' constructors can call before ours have run.
inline void* findNext(std::atomic<void*>& cache, const char* name) {
    void* next = cache.load(std::memory_order_relaxed);
    if (next == nullptr) [[unlikely]]
        cache.store(next = lookUpNext(name), std::memory_order_relaxed);
    return next;
}

/// Whether the program's calls, `malloc` among them, come to libaira first. They do not if it was loaded with
/// `dlopen`, or after a sanitizer or another allocator.
inline constinit std::atomic<bool> interposedFirst = false;

} // namespace aira::memory
