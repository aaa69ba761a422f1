#include "memory/address_space.hpp"

#include "memory/heap/heap.hpp"
#include "memory/layout.hpp"

namespace aira::memory {
namespace {

Area wholeObject(Range bytes) {
    return {.bounds = bytes, .guardable = bytes.outward(), .id = bytes.begin, .oneObject = true};
}

/// Reaches as far as slots have ever been handed out, whether or not they are live. So it stays the same while
/// the program frees and allocates within it, and those calls need not tell anyone.
Area watchSlab(Address address) {
    heap::Slab& slab = heap::slabAt(address);
    if (!slab.watched.load())
        slab.watched = true;
    const Range whole = Range::clamped(roundDown(address, heap::kSlabBytes), heap::kSlabBytes);
    const std::uint32_t slotBytes = slab.geometry().slotBytes;
    const Range slots = Range::clamped(whole.begin + heap::kSlabLead, std::size_t{slotBytes} * slab.slotsSeen) & whole;
    return {.bounds = slots, .guardable = whole, .id = whole.begin, .slotBytes = slotBytes};
}

} // namespace

void AddressSpace::insert(const Area& area) {
    if (!area.bounds.empty())
        areas_.insert_or_assign(area.bounds.end, area);
}

void AddressSpace::addImage(const aira_image& image, std::vector<Area> areas, bool permanent) {
    for (const Area& area : areas)
        insert(area);
    if (!permanent)
        unloadable_[&image] = std::move(areas);
    layout::noteChange();
}

Ranges AddressSpace::removeImage(const aira_image& image) {
    Ranges pages;
    if (const auto entry = unloadable_.extract(&image)) {
        for (const Area& area : entry.mapped()) {
            areas_.erase(area.bounds.end);
            append(pages, area.guardable);
        }
        layout::noteChange();
    }
    return pages;
}

void AddressSpace::addMapping(Range bytes) {
    removeMapping(bytes.outward());
    insert(wholeObject(bytes));
    mappings_.assign(bytes.outward(), true);
    layout::noteNewObject();
}

bool AddressSpace::removeMapping(Range pages) {
    restrictions_.erase(pages);
    if (!mappings_.overlaps(pages))
        return false;
    std::vector<Area> cut;
    findAreas(pages, cut);
    for (const Area& area : cut) {
        if (mappings_.find(area.bounds.begin) == nullptr)
            continue;
        areas_.erase(area.bounds.end);
        insert(wholeObject({area.bounds.begin, pages.begin}));
        insert(wholeObject({pages.end, area.bounds.end}));
    }
    mappings_.erase(pages);
    layout::noteChange();
    return true;
}

void AddressSpace::restrict(Range pages, std::optional<Permission> permission) {
    std::vector<Area> affected;
    findAreas(pages, affected);
    if (!affected.empty())
        layout::noteChange();
    if (permission && !affected.empty())
        restrictions_.assign(pages, *permission);
    else
        restrictions_.erase(pages);
}

std::optional<Location> AddressSpace::locate(Address address) const {
    if (heap::inSlabs(address)) {
        const Area slab = watchSlab(address);
        if (!slab.bounds.holds(address))
            return std::nullopt;
        const Address slot = address - static_cast<std::uint32_t>(address - slab.bounds.begin) % slab.slotBytes;
        return Location{slab, Range{slot, slot + slab.slotBytes} & slab.bounds};
    }
    if (heap::kBlockZone.holds(address)) {
        const Range block = heap::watchBlock(address, address + 1).bytes;
        return block.empty() ? std::nullopt : std::optional(Location{wholeObject(block), block});
    }
    const auto area = areas_.upper_bound(address);
    if (area == areas_.end() || !area->second.bounds.holds(address))
        return std::nullopt;
    return Location{area->second, area->second.bounds};
}

void AddressSpace::findAreas(Range range, std::vector<Area>& areas) const {
    const Range slabs = (range & heap::kSlabZone).outward(heap::kSlabBytes);
    for (Address address = slabs.begin; address < slabs.end && heap::inSlabs(address); address += heap::kSlabBytes) {
        if (const Area slab = watchSlab(address); slab.bounds.overlaps(range))
            areas.push_back(slab);
    }
    for (Range rest = range & heap::kBlockZone; !rest.empty();) {
        const heap::WatchedBlock block = heap::watchBlock(rest.begin, rest.end);
        if (block.bytes.empty())
            break;
        if (block.bytes.overlaps(range))
            areas.push_back(wholeObject(block.bytes));
        rest.begin = block.cell.end;
    }
    for (auto area = areas_.upper_bound(range.begin); area != areas_.end() && area->second.bounds.overlaps(range);
         ++area)
        areas.push_back(area->second);
}

std::optional<Object> AddressSpace::objectAt(Address address) const {
    std::optional<Range> bytes = heap::allocationAt(address);
    if (!bytes && !heap::kArena.holds(address)) {
        if (const std::optional<Location> location = locate(address); location && location->area.oneObject)
            bytes = location->object;
    }
    return bytes ? std::optional(Object{bytes->begin, bytes->size()}) : std::nullopt;
}

} // namespace aira::memory
