/// Tells cached footprints when the objects that they were resolved against have changed.
#pragma once

#include <atomic>
#include <cstdint>

namespace aira::memory::layout {

inline std::atomic<std::uint64_t> changes = 1;
inline std::atomic<bool> holeSeen = false;

inline std::uint64_t epoch() {
    return changes.load();
}

/// An object that a lookup has seen was freed, moved or resized.
inline void noteChange() {
    ++changes;
}

/// A lookup is about to follow a pointer that may lead to nothing, until something is allocated there.
inline void noteHole() {
    holeSeen = true;
}

inline void noteNewObject() {
    if (holeSeen.load() && holeSeen.exchange(false))
        noteChange();
}

} // namespace aira::memory::layout
