#include "memory/heap/parked_pages.hpp"

#include <sys/mman.h>

namespace aira::memory::heap {
namespace {

/// Replaces what is mapped at `to`, which must be ours.
bool moveChunk(Address from, Address to) {
    constexpr std::size_t kBytes = ParkedPages::kChunkBytes;
    return mremap(pointerTo(from), kBytes, kBytes, MREMAP_MAYMOVE | MREMAP_FIXED, pointerTo(to)) != MAP_FAILED;
}

} // namespace

void ParkedPages::park(Range pages) {
    const Range chunks = pages.inward(kChunkBytes);
    const Range room = Range::clamped(end_, chunks.size()) & kParkingZone;
    if (!room.empty() && mapPages(room)) {
        for (Address from = chunks.begin; end_ < room.end && moveChunk(from, end_); from += kChunkBytes)
            end_ += kChunkBytes;
        unmapPages({end_, room.end});
    }
    unmapPages(pages);
}

bool ParkedPages::map(Range pages) {
    if (!mapPages(pages))
        return false;
    const Range chunks = pages.inward(kChunkBytes);
    for (Address to = chunks.begin; to < chunks.end && bytes() > 0 && moveChunk(end_ - kChunkBytes, to);
         to += kChunkBytes)
        end_ -= kChunkBytes;
    return true;
}

void ParkedPages::trim(std::size_t maxBytes) {
    const Address kept = kParkingZone.begin + roundDown(std::min(maxBytes, bytes()), kChunkBytes);
    unmapPages({kept, end_});
    end_ = kept;
}

} // namespace aira::memory::heap
