/// Heap memory in place of large arrays on the stack, whose pages could not be resident.
#pragma once

#include <cstddef>

namespace aira::memory {

/// Null if there is no room. `alignment` is a power of two, and at most a page.
void* takeLocalArray(std::size_t bytes, std::size_t alignment, bool zeroed);
void releaseLocalArray(void* array);

} // namespace aira::memory
