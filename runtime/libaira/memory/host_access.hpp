/// What the interposed functions of libc tell the memory layer. None may be called on the runtime's own behalf.
#pragma once

#include "memory/pins.hpp"

namespace aira::memory {

/// Says that system calls, signal actions and `malloc` all pass through libaira. Until then no page is protected.
void allowProtection();

/// Makes buffers ready for a system call, and keeps them so for as long as it lives.
class SystemCallBuffers {
public:
    void reads(const void* buffer, std::size_t bytes) { add(Range::clamped(addressOf(buffer), bytes), false); }
    void writes(const void* buffer, std::size_t bytes) { add(Range::clamped(addressOf(buffer), bytes), true); }

    /// The call may give the buffer other pages, as `madvise` can.
    void mayReplace(const void* buffer, std::size_t bytes);

    /// For an argument that may or may not be a pointer, to at most this many bytes of one object.
    void mayUse(Address argument, std::size_t bytes);

private:
    void add(Range bytes, bool written);

    Pins pins_;
};

/// The operating system may use these bytes at any time from now on: a stream's buffer, or a stack.
void noteEscape(Range bytes);

/// After the program has mapped private, anonymous, writable memory.
void noteMapping(Range bytes);

/// Before pages are unmapped or replaced, or with `keepContents` moved. Returns whether they were a noted mapping.
bool noteUnmapping(Range pages, bool keepContents);

/// Before the program's own `mprotect`.
void noteProtection(Range pages, int protection);

} // namespace aira::memory
