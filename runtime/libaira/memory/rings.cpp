#include "memory/rings.hpp"

namespace aira::memory {
namespace {

constexpr std::size_t kMostRings = 64;
constexpr std::size_t kMostTurns = 2048;

/// From the first to the last of `bytes` in `range`.
std::size_t spanWithin(const Ranges& bytes, Range range) {
    const Ranges inside = intersect(bytes, {range});
    return inside.empty() ? 0 : inside.back().end - inside.front().begin;
}

} // namespace

Rings::Layout Rings::plan(const Ranges& whole, const Ranges& chunk, const Mirror& mirror, std::size_t room) {
    const Ranges granules = outward(whole, mirror.granule);
    if (granules.size() > kMostRings)
        return {};
    Layout layout;
    Ranges places;
    std::size_t total = 0;
    std::size_t turns = 0;
    for (const Range host : granules) {
        const std::size_t bytes = std::min(roundUp(spanWithin(chunk, host) + 1, mirror.granule), host.size());
        layout.push_back({host, bytes});
        places.push_back(folded(host, mirror));
        total += bytes;
        turns += host.size() / bytes;
    }
    normalise(places);
    const bool apart = totalSize(intersect(places, {{0, mirror.mask + 1}})) == totalSize(granules);
    return apart && total <= room && turns <= kMostTurns ? layout : Layout();
}

DeviceStatus Rings::lay(const Layout& layout) {
    for (; !layout_.empty(); layout_.pop_back()) {
        const Range host = layout_.back().host;
        if (DeviceStatus status = link_.device->unback(link_.mirror.translate(host.begin), host.size()); !status.ok())
            return status;
    }
    for (const Ring& ring : layout) {
        DeviceStatus status = link_.device->back(link_.mirror.translate(ring.host.begin), ring.host.size(), ring.bytes);
        if (!status.ok())
            return status.fatal() ? status : lay({});
        layout_.push_back(ring);
    }
    return {};
}

bool Rings::hold(const Ranges& bytes) const {
    std::size_t held = 0;
    for (const Ring& ring : layout_)
        held += spanWithin(bytes, ring.host) <= ring.bytes ? totalSize(intersect(bytes, {ring.host})) : 0;
    return !layout_.empty() && held == totalSize(bytes);
}

std::size_t Rings::bytes() const {
    std::size_t total = 0;
    for (const Ring& ring : layout_)
        total += ring.bytes;
    return total;
}

} // namespace aira::memory
