#include "memory/local_arrays.hpp"

#include "memory/callers.hpp"
#include "memory/heap/heap.hpp"

#include <array>
#include <atomic>

namespace aira::memory {
namespace {

AIRA_THREAD_LOCAL std::size_t heldBytes = 0;
AIRA_THREAD_LOCAL std::size_t mostHeldBytes = 0;

/// Arrays whose blocks have ended, until another is taken.
constinit std::array<std::atomic<void*>, 32> ended{};

void releaseEnded() {
    for (std::atomic<void*>& place : ended) {
        if (void* memory = place.load(std::memory_order_relaxed) != nullptr ? place.exchange(nullptr) : nullptr)
            heap::release(memory);
    }
}

} // namespace

/// Old programs get away with three faults on a stack, so they must here: reading a row past either end of an array,
/// counting on zeros where the stack has never been so deep, and reading an array after its function has returned.
void* takeLocalArray(std::size_t bytes, std::size_t alignment, bool zeroed) {
    constexpr std::size_t kFewestRows = 64;
    if (bytes > heap::kArena.size())
        return nullptr;
    releaseEnded();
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
    const std::optional<Range> whole = heap::allocationAt(addressOf(array));
    if (!whole)
        return;
    heldBytes -= std::min(heldBytes, whole->size());
    for (std::atomic<void*>& place : ended) {
        if (void* empty = nullptr; place.compare_exchange_strong(empty, pointerTo(whole->begin)))
            return;
    }
    heap::release(pointerTo(whole->begin));
}

} // namespace aira::memory
