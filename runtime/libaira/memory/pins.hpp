/// Keeps pages open while a system call uses them: the kernel does not fault on a protected page, it fails.
///
/// A thread first pins its buffer and then, if protection is in use, brings the buffer home under the memory lock. A
/// launch, under that lock, leaves pinned pages open. Whichever comes first, the call finds its pages. Pinning takes
/// no lock, so it is done even before there is a device: a thread can be blocked in `read` at the first launch.
#pragma once

#include "memory/range.hpp"

#include <array>

namespace aira::memory {

/// The pins of one system call.
class Pins {
public:
    Pins() = default;
    Pins(const Pins&) = delete;
    Pins& operator=(const Pins&) = delete;
    ~Pins();

    void add(Range pages);

    static Ranges all();
    /// In the child of a fork, where the threads that held them do not exist.
    static void dropAll();

private:
    std::array<std::uint16_t, 4> slots_{};
    std::uint8_t count_ = 0;
    bool overflowed_ = false;
};

} // namespace aira::memory
