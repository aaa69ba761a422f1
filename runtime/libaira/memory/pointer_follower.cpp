#include "memory/pointer_follower.hpp"

#include "memory/foreign.hpp"
#include "memory/heap/slabs.hpp"
#include "memory/layout.hpp"

namespace aira::memory {
namespace {

/// How far above a pointer its object may begin: if the pointer is where an object begins, which is rarely chance;
/// if it is inside one; and if it is in none, among slabs and among blocks.
constexpr std::size_t kDoubtAtStart = 4 * kKiB;
constexpr std::size_t kDoubtInside = 64 * kKiB;
constexpr std::size_t kDoubtAmongSlabs = 2 * heap::kSlabBytes;
constexpr std::size_t kDoubtAmongBlocks = 4096 * kMiB;

Address displaced(Address pointer, std::int64_t offset) {
    return static_cast<Address>(
        std::clamp<__int128_t>(__int128_t{static_cast<std::int64_t>(pointer)} + offset, 0, kAddressLimit));
}

Area foreignArea(Range bytes) {
    return {.bounds = bytes, .foreign = true};
}

} // namespace

const std::vector<Range>& PointerFollower::mappings() {
    if (!mappings_)
        mappings_ = listMappings();
    return *mappings_;
}

std::optional<Location> PointerFollower::locateKnown(Address address) {
    if (!stack_.holds(address))
        return space_.locate(address);
    usedStack_ = true;
    return Location{{.bounds = stack_}, stack_};
}

std::optional<Location> PointerFollower::locateForeign(Address address) {
    if (heap::kArena.holds(address) || (!mappings_ && !isMapped(address)))
        return std::nullopt;
    const auto mapping = std::ranges::upper_bound(mappings(), address, {}, &Range::end);
    if (mapping == mappings().end() || !mapping->holds(address))
        return std::nullopt;
    return Location{foreignArea(*mapping), *mapping};
}

bool PointerFollower::leadsSomewhere(Address word) {
    if (word < kLowestAddress || word >= kAddressLimit)
        return false;
    if (heap::kArena.holds(word))
        return true;
    mappings(); // cheaper than asking about each word
    return locateKnown(word) || locateForeign(word) || locateForeign(word + kDoubtAtStart);
}

void PointerFollower::findAreas(Range range, bool withForeign) {
    const std::size_t first = found_.size();
    space_.findAreas(range, found_);
    if (stack_.overlaps(range)) {
        usedStack_ = true;
        found_.push_back({.bounds = stack_});
    }
    if ((!withForeign && found_.size() > first) || heap::kArena.covers(range) || range.end <= kLowestAddress)
        return;

    layout::noteHole();
    for (const Range mapping : mappings()) {
        if (!mapping.overlaps(range) || mapping.overlaps(heap::kArena))
            continue;
        // The kernel lists our own areas too, and may have merged them with their neighbours.
        std::vector<Area> known;
        space_.findAreas(mapping, known);
        Ranges taken{stack_};
        for (const Area& area : known)
            taken.push_back(area.id != 0 ? Range{std::min(area.bounds.begin, area.guardable.begin),
                                                 std::max(area.bounds.end, area.guardable.end)}
                                         : area.bounds);
        normalise(taken);
        for (const Range rest : subtract({mapping}, taken)) {
            if (rest.overlaps(range))
                found_.push_back(foreignArea(rest));
        }
    }
}

void PointerFollower::findAreasNear(Address pointer, const std::optional<Location>& location) {
    const bool inside = location && location->object.begin <= pointer && pointer <= location->object.end;
    const bool withForeign = !location || location->area.foreign;
    Range near{pointer - 1, pointer + kDoubtInside};
    if (inside && pointer == location->object.begin) {
        near.end = pointer + kDoubtAtStart;
    } else if (!inside && heap::kSlabZone.holds(pointer + kDoubtAmongSlabs)) {
        near = {pointer - kDoubtInside, pointer + kDoubtAmongSlabs};
    } else if (!inside && heap::kBlockZone.holds(pointer)) {
        // In a gap: the block whose gap it is and, unless that lies above, the next one up.
        if (location)
            found_.push_back(location->area);
        if (!location || location->object.begin < pointer) {
            const std::size_t first = found_.size();
            for (std::size_t reach = kDoubtInside; reach <= kDoubtAmongBlocks && found_.size() == first; reach *= 2)
                findAreas({pointer, pointer + reach}, false);
        }
    }
    findAreas(near, withForeign);
}

void PointerFollower::follow(Address pointer, const Offsets& offsets, Trust trust, std::vector<Piece>& taken,
                             std::vector<Piece>& meant) {
    const Range wanted{offsets.begin ? displaced(pointer, *offsets.begin) : 0,
                       offsets.end ? displaced(pointer, *offsets.end) : kAddressLimit};
    const bool bounded = offsets.begin && offsets.end;
    if (pointer == 0 || wanted.empty() || (!bounded && (pointer < kLowestAddress || pointer >= kAddressLimit)))
        return;

    std::optional<Location> location = last_ && last_->object.holds(pointer) ? last_ : locateKnown(pointer);
    if (location && location->area.oneObject)
        last_ = location;
    if (location && (location->object.covers(wanted) || (trust == Trust::Named && location->area.oneObject))) {
        if (location->object.overlaps(wanted)) {
            taken.push_back({location->object & wanted, location->area});
            meant.push_back(taken.back());
        }
        return;
    }
    if (!location && !heap::kArena.holds(pointer) && wanted.end > kLowestAddress) {
        usedForeign_ = true;
        location = locateForeign(pointer);
    }

    const bool reachesObject = location && location->object.overlaps(wanted);
    const bool atStart = reachesObject && pointer == location->object.begin && !location->area.foreign;
    const bool wild = reachesObject && wanted.size() > 2 * location->object.size() + kDoubtInside;
    found_.clear();
    if (bounded && !atStart && !wild) {
        findAreas(wanted, !reachesObject || location->area.foreign);
    } else {
        findAreasNear(pointer, location);
        // Where one end of the range is known and is elsewhere, the object may well be there.
        for (const Address end : {offsets.begin ? wanted.begin : 0, offsets.end ? wanted.end - 1 : 0}) {
            if (!bounded && end >= kLowestAddress && !(location && location->object.holds(end)))
                findAreasNear(end, locateKnown(end));
        }
    }
    for (const Area& area : found_) {
        if (!area.bounds.overlaps(wanted))
            continue;
        usedForeign_ |= area.foreign;
        taken.push_back({area.bounds & wanted, area});
        if (!atStart)
            meant.push_back(taken.back());
    }
    if (atStart)
        meant.push_back({location->object & wanted, location->area});
}

std::size_t PointerFollower::skipRows(std::span<const Address> sorted, const Offsets& offsets,
                                      std::vector<Piece>& taken, std::vector<Piece>& meant) const {
    if (!last_)
        return 0;
    const Range object = last_->object;
    const auto staysInside = [&](Address pointer) {
        return object.holds(pointer) && (!offsets.begin || object.holds(displaced(pointer, *offsets.begin))) &&
               (!offsets.end || object.holds(displaced(pointer, *offsets.end) - 1));
    };
    if (sorted.front() == object.begin || !staysInside(sorted.front()))
        return 0;
    // Where a range is open, the first row and the last lead to all that those between them do.
    if (!offsets.begin || !offsets.end)
        return std::max<std::ptrdiff_t>(std::ranges::partition_point(sorted, staysInside) - sorted.begin() - 2, 0);

    const std::int64_t length = *offsets.end - *offsets.begin;
    std::size_t last = 0;
    while (last + 1 < sorted.size() && staysInside(sorted[last + 1]) &&
           static_cast<std::int64_t>(sorted[last + 1] - sorted[last]) <= length && length > 0)
        ++last;
    if (last > 0)
        taken.back().bytes.end = meant.back().bytes.end = displaced(sorted[last], *offsets.end);
    return last;
}

} // namespace aira::memory
