#include "memory/fault_windows.hpp"

#include <span>

namespace aira::memory {
namespace {

constexpr std::size_t kLargestWindow = 128 * kMiB;
constexpr std::size_t kGlances = 16;
constexpr std::size_t kFaultsPerDoubling = 3;
/// A walk down a column skips pages. Copying this much takes less time than another fault.
constexpr std::size_t kLargestStride = 64 * kKiB;
constexpr std::size_t kFaultsBeforeStriding = 4;
constexpr std::size_t kLargestExpected = kMiB;

/// The next object is probably not wanted, unless the program has been walking through many such.
Range keptWithin(Range window, Range object) {
    const Range pages = object.outward();
    return window.size() <= 8 * pages.size() ? window & pages : window;
}

} // namespace

void FaultWindows::reset() {
    if (streamCount_ > 0)
        expectedStream_ = roundDown(std::min(largestStream_ / 2, kLargestExpected), kPageBytes);
    streamCount_ = largestStream_ = 0;
}

Range FaultWindows::choose(Address address, Range object) {
    const Address page = roundDown(address, kPageBytes);
    if (!object.holds(address))
        object = {address, address + 1};

    // Among small objects, faults that are near each other are mostly unrelated.
    const bool large = object.size() >= 4 * kLargestStride;
    const std::size_t expected = large ? expectedStream_ : 0;
    const bool mayStride = large && (streamCount_ >= kFaultsBeforeStriding || expected > kLargestStride);
    for (Stream& stream : std::span(streams_).first(std::min(streamCount_, streams_.size()))) {
        const bool upwards = page >= stream.last.end;
        const std::size_t distance = upwards ? page + kPageBytes - stream.last.end : stream.last.begin - page;
        if (stream.last.holds(page) || distance > std::max(stream.bytes, mayStride ? kLargestStride : 0))
            continue;
        stream.bytes = std::min(std::max({2 * stream.bytes, 2 * distance, expected}), kLargestWindow);
        largestStream_ = std::max(largestStream_, stream.bytes);
        const Address end = upwards ? page + stream.bytes : page + kPageBytes;
        stream.last = keptWithin({end - std::min(end, stream.bytes), end}, object);
        return stream.last;
    }

    const std::size_t doublings = (std::max(streamCount_, kGlances) - kGlances) / kFaultsPerDoubling;
    const std::size_t bytes = std::min(kPageBytes << std::min<std::size_t>(doublings, 20), kLargestWindow);
    Stream& stream = streams_[streamCount_++ % streams_.size()];
    stream = {keptWithin(Range::clamped(roundDown(page, bytes), bytes), object), bytes};
    return stream.last;
}

} // namespace aira::memory
