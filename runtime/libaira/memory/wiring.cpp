#include "memory/wiring.hpp"

#include "memory/manager.hpp"
#include "memory/pins.hpp"

#include <sys/sysinfo.h>

#include <utility>

namespace aira::memory {
namespace {

/// Traffic is counted for each stretch of this size, so that a busy corner of an array does not wire the rest.
constexpr std::size_t kDistrictBytes = 32 * kMiB;
constexpr std::size_t kCrossings = 3;
/// Staging this much takes about as long as the calls that any wire needs.
constexpr std::size_t kLeastTraffic = 8 * kMiB;
/// Staging less costs little beside the wait for the device.
constexpr std::size_t kLeastCounted = 32 * kKiB;

std::size_t quarterOfMemory() {
    struct sysinfo machine{};
    return sysinfo(&machine) == 0 ? machine.totalram * machine.mem_unit / 4 : 0;
}

/// The pages that are ours to close, and whose end we will hear of.
Ranges wirablePages(const Manager& manager, Range range) {
    std::vector<Area> areas;
    manager.space.findAreas(range, areas);
    Ranges pages;
    for (const Area& area : areas) {
        if (area.id != 0 && area.slotBytes == 0 && !area.foreign)
            append(pages, area.guardable & range);
    }
    normalise(pages);
    const Ranges taken = unite(manager.escaped.within(pages), manager.space.restrictions().within(pages));
    return subtract(pages, unite(taken, Pins::all()));
}

} // namespace

Wiring::Route Wiring::route(const Ranges& bytes, const Mirror& mirror, bool toDevice) {
    Route route;
    Ranges direct;
    for (const Range range : bytes) {
        wires_.forEach(range, [&](const auto& run) {
            const Range part = run.range & range;
            if (part.size() < (toDevice ? Wire::kLeastUpload : kPageBytes))
                return;
            route.direct.push_back(
                {pointerTo(part.begin), mirror.translate(part.begin), part.size(), run.value->aliasOf(part.begin)});
            route.wires.push_back(run.value);
            append(direct, part);
        });
    }
    route.staged = subtract(bytes, direct);
    for (const Range range : route.staged) {
        if (range.size() >= kLeastCounted && works_ != false)
            count(range);
    }
    return route;
}

void Wiring::count(Range bytes) {
    for (Address district = roundDown(bytes.begin, kDistrictBytes); district < bytes.end; district += kDistrictBytes) {
        const Range part = bytes & Range{district, district + kDistrictBytes};
        Tally& tally = tallies_.try_emplace(district, Tally{part}).first->second;
        tally.hull = {std::min(tally.hull.begin, part.begin), std::max(tally.hull.end, part.end)};
        tally.bytes += part.size();
        if (tally.bytes >= std::max(kCrossings * tally.hull.size(), kLeastTraffic)) {
            due_ = unite(due_, {tally.hull.outward()});
            tallies_.erase(district);
        }
    }
}

void Wiring::expect(const Ranges& pages) {
    due_ = unite(due_, subtract(pages, wires_.within(pages)));
}

std::size_t Wiring::limit(const Manager& manager) const {
    const bool possible = manager.mayProtect() && (works_ ? *works_ : Wire::systemAllows());
    return possible ? manager.link.options.wiredBytes.value_or(quarterOfMemory()) : 0;
}

void Wiring::wireWhatHasPaid(Manager& manager) {
    if (due_.empty())
        return;
    const std::size_t most = limit(manager);
    if (most == 0 || !flags.protectionInUse)
        return due_.clear();
    if (!works_) {
        Backing::Buffer room;
        const DeviceStatus status = manager.backing.reserve(Workspace::Snapshot, Wire::kLeastUpload, {}, room);
        manager.check(status);
        works_ = status.ok() && Wire::works(*manager.link.device, room.address);
    }
    for (const Range due : std::exchange(due_, {})) {
        const Ranges wirable = *works_ ? wirablePages(manager, due) : Ranges();
        for (const Range pages : subtract(wirable, wires_.within(wirable))) {
            if (pages.size() >= kLeastCounted && wiredBytes_ + pages.size() <= most)
                wire(manager, pages);
        }
    }
}

void Wiring::wire(Manager& manager, Range pages) {
    manager.residency.whileClosed(pages, [&] {
        if (const auto made = Wire::make(*manager.link.device, pages)) {
            wires_.assign(pages, made);
            wiredBytes_ += pages.size();
        }
    });
}

void Wiring::unwire(Range pages) {
    if (pages.empty())
        return;
    for (const Range part : wires_.within({pages})) {
        for (Address address = part.begin; address < part.end;) {
            const Range whole = wires_.find(address)->range;
            wires_.erase(whole);
            wiredBytes_ -= whole.size();
            address = whole.end;
        }
    }
    // Whatever comes to lie here must earn its own wire.
    tallies_.erase(tallies_.lower_bound(roundDown(pages.begin, kDistrictBytes)), tallies_.lower_bound(pages.end));
    if (!due_.empty())
        due_ = subtract(due_, {pages});
}

} // namespace aira::memory
