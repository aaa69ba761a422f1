#include "memory/fault_windows.hpp"

#include <span>

namespace aira::memory {
namespace {

constexpr std::size_t kLargestWindow = 128 * kMiB;
constexpr std::size_t kGlances = 16;
constexpr std::size_t kFaultsPerDoubling = 3;

/// The next object is probably not wanted, unless the program has been walking through many such.
Range keptWithin(Range window, Range object) {
    const Range pages = object.outward();
    return window.size() <= 8 * pages.size() ? window & pages : window;
}

} // namespace

Range FaultWindows::choose(Address address, Range object) {
    const Address page = roundDown(address, kPageBytes);
    if (!object.holds(address))
        object = {address, address + 1};

    for (Stream& stream : std::span(streams_).first(std::min(streamCount_, streams_.size()))) {
        const bool upwards = Range::clamped(stream.last.end, stream.bytes).holds(page);
        if (!upwards && (page >= stream.last.begin || stream.last.begin - page > stream.bytes))
            continue;
        stream.bytes = std::min(2 * stream.bytes, kLargestWindow);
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
