#include "memory/backing.hpp"

#include <utility>

namespace aira::memory {
namespace {

constexpr std::size_t kLargestChunk = 256 * kMiB;
constexpr std::size_t kSmallestTrimmed = 32 * kMiB;

DeviceStatus doesNotFit() {
    return {DeviceStatus::Code::Full, "its data does not fit in the device's memory"};
}

bool overlapsAny(const Ranges& ranges, Range range) {
    const auto next = std::ranges::upper_bound(ranges, range.begin, {}, &Range::end);
    return next != ranges.end() && next->overlaps(range);
}

} // namespace

std::size_t Backing::capacity() const {
    return std::min(link_.options.deviceBytes, link_.device->info().memoryBytes);
}

template <class Allocate>
DeviceStatus Backing::withRoomFor(std::size_t bytes, const Ranges& kept, Allocate allocate) {
    for (;;) {
        DeviceStatus status = usedBytes_ + bytes <= capacity() ? allocate() : doesNotFit();
        if (status.ok())
            usedBytes_ += bytes;
        if (status.code != DeviceStatus::Code::Full)
            return status;
        const Chunk* victim = nullptr;
        for (const auto& [end, chunk] : chunks_) {
            if ((victim == nullptr || (chunk.lastUse < victim->lastUse) != streams_) && !overlapsAny(kept, chunk.host))
                victim = &chunk;
        }
        if (victim == nullptr)
            return doesNotFit();
        if (status = evict(*victim); !status.ok())
            return status;
    }
}

DeviceStatus Backing::ensure(const Ranges& granules, bool streams) {
    streams_ = streams;
    if (totalSize(granules) > capacity() - lentBytes_)
        return doesNotFit();
    const std::size_t step = roundUp(std::clamp<std::size_t>(capacity() / 16, 1, kLargestChunk), link_.mirror.granule);
    DeviceStatus status = backMissing(granules, step);
    // Chunks that the launch needs only in part can be what is in the way. Failing again, leave the room to others.
    for (int attempt = 0; attempt < 2 && status.code == DeviceStatus::Code::Full; ++attempt) {
        if (DeviceStatus evicted = evictEverything(); !evicted.ok())
            return evicted;
        if (attempt == 0)
            status = backMissing(granules, step);
    }
    return status;
}

DeviceStatus Backing::replaceWith(const Ranges& granules, Ranges& kept) {
    if (totalSize(granules) > capacity())
        return doesNotFit();
    for (auto next = chunks_.begin(); next != chunks_.end();) {
        const Chunk chunk = (next++)->second;
        if (subtract({chunk.host}, granules).empty())
            append(kept, chunk.host);
        else if (DeviceStatus status = evict(chunk); !status.ok())
            return status;
    }
    return backMissing(granules, capacity());
}

DeviceStatus Backing::lend(std::size_t bytes) {
    usedBytes_ -= std::exchange(lentBytes_, 0);
    DeviceStatus status = withRoomFor(bytes, {}, [] { return DeviceStatus(); });
    lentBytes_ = status.ok() ? bytes : 0;
    return status;
}

DeviceStatus Backing::backMissing(const Ranges& granules, std::size_t step) {
    ++clock_;
    Ranges backed;
    for (const Range range : granules) {
        for (auto chunk = chunks_.upper_bound(range.begin);
             chunk != chunks_.end() && chunk->second.host.overlaps(range); ++chunk) {
            chunk->second.lastUse = clock_;
            append(backed, chunk->second.host);
        }
    }
    const Mirror& mirror = link_.mirror;
    for (const Range range : subtract(granules, backed)) {
        for (Address begin = range.begin; begin < range.end; begin += step) {
            const Range host = Range{begin, begin + step} & range;
            if (folded(range, mirror).end > mirror.mask + 1 || occupied_.overlaps(folded(host, mirror)))
                return {DeviceStatus::Code::Full, "two parts of its data would have the same address on the device"};
            DeviceStatus status = withRoomFor(host.size(), granules, [&] {
                return link_.device->back(mirror.translate(begin), host.size(), host.size());
            });
            if (!status.ok())
                return status;
            chunks_.emplace(host.end, Chunk{host, clock_});
            occupied_.assign(folded(host, mirror), true);
        }
    }
    return {};
}

DeviceStatus Backing::reserve(Workspace workspace, std::size_t bytes, const Ranges& kept, Buffer& buffer) {
    Buffer& held = workspaces_.at(static_cast<std::size_t>(workspace));
    held.fresh = held.bytes < bytes;
    if (held.fresh) {
        bytes = roundUp(bytes, kPageBytes);
        DeviceStatus status = release(held);
        if (status.ok())
            status = withRoomFor(bytes, kept, [&] { return link_.device->allocate(bytes, held.address); });
        if (!status.ok())
            return status;
        held.bytes = bytes;
    }
    buffer = held;
    return {};
}

DeviceStatus Backing::release(Buffer& buffer) {
    const std::size_t bytes = std::exchange(buffer.bytes, 0);
    usedBytes_ -= bytes;
    return bytes > 0 ? link_.device->release(buffer.address, bytes) : DeviceStatus{};
}

DeviceStatus Backing::evict(Chunk chunk) {
    residency_.reclaim(chunk.host, CopyCause::Eviction);
    residency_.invalidatePlans();
    twins_.forget(chunk.host);
    DeviceStatus status = link_.device->unback(link_.mirror.translate(chunk.host.begin), chunk.host.size());
    if (status.ok()) {
        chunks_.erase(chunk.host.end);
        occupied_.erase(folded(chunk.host, link_.mirror));
        usedBytes_ -= chunk.host.size();
    }
    return status;
}

DeviceStatus Backing::trim(Range pages) {
    if (pages.size() < kSmallestTrimmed)
        return {};
    const Range granules = pages.outward(link_.mirror.granule);
    for (auto next = chunks_.upper_bound(granules.begin); next != chunks_.end() && next->first <= granules.end;) {
        const Chunk chunk = (next++)->second;
        if (!granules.covers(chunk.host) || residency_.states().overlaps(chunk.host))
            continue;
        if (DeviceStatus status = evict(chunk); !status.ok())
            return status;
    }
    return {};
}

DeviceStatus Backing::evictEverything() {
    DeviceStatus status;
    while (status.ok() && !chunks_.empty())
        status = evict(chunks_.begin()->second);
    for (Buffer& buffer : workspaces_) {
        if (status.ok())
            status = release(buffer);
    }
    return status;
}

} // namespace aira::memory
