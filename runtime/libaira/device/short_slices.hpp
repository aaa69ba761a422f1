#pragma once

#include <cstdint>

namespace aira {

/// While this lives, the calling thread asks Linux for the shortest time slice. It gets no more of a core's time, but
/// gets it as soon as it wakes. New threads and processes inherit that. Kernels before 6.12 take no notice.
///
/// The GPU's driver sleeps many times under a lock that all programs share, so on busy cores each late waking holds
/// up every program that is starting.
class ShortSlices {
public:
    ShortSlices();
    ShortSlices(const ShortSlices&) = delete;
    ShortSlices& operator=(const ShortSlices&) = delete;
    ~ShortSlices();

private:
    std::uint64_t usualNanoseconds_;
};

} // namespace aira
