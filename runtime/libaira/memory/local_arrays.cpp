#include "memory/local_arrays.hpp"

#include "memory/callers.hpp"
#include "memory/heap/heap.hpp"

namespace aira::memory {
namespace {

AIRA_THREAD_LOCAL std::size_t heldBytes = 0;
AIRA_THREAD_LOCAL std::size_t mostHeldBytes = 0;

} // namespace

/// Old programs get away with two faults on a stack, so they must here: reading a row past either end of an array, and
/// counting on zeros where the stack has never been so deep.
void* takeLocalArray(std::size_t bytes, std::size_t alignment, bool zeroed) {
    constexpr std::size_t kFewestRows = 64;
    if (bytes > heap::kArena.size())
        return nullptr;
    const std::size_t margin = bytes / kFewestRows;
    const std::size_t size = bytes + 2 * margin + alignment;
    void* memory = zeroed || heldBytes + size > mostHeldBytes ? heap::allocateZeroed(size) : heap::allocate(size);
    if (memory == nullptr)
        return nullptr;
    heldBytes += size;
    mostHeldBytes = std::max(mostHeldBytes, heldBytes);
    return pointerTo(roundUp(addressOf(memory) + margin, alignment));
}

void releaseLocalArray(void* array) {
    if (const std::optional<Range> whole = heap::allocationAt(addressOf(array))) {
        heldBytes -= std::min(heldBytes, whole->size());
        heap::release(pointerTo(whole->begin));
    }
}

} // namespace aira::memory
