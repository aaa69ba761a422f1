#pragma once

#include <cstddef>

namespace aira {

/// Copies bytes without a sanitizer noticing. Transfers take in red zones, and other threads' bytes whose order is
/// kept by page protection, which no sanitizer can see.
inline void copyUnwatched(void* to, const void* from, std::size_t bytes) {
    asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
}

} // namespace aira
