/// What lies where in the process.
#pragma once

#include "memory/area.hpp"
#include "memory/range_map.hpp"

#include <map>

namespace aira::memory {

/// What the program's own `mprotect` allows.
enum class Permission : std::uint8_t { Nothing, Reading, Everything };

struct Location {
    Area area;
    Range object; ///< its slot, or the whole area
};

/// Knows the heap, the images' segments and the program's anonymous mappings. Whatever a lookup returns is watched:
/// `layout::epoch()` changes when it does.
class AddressSpace {
public:
    void addImage(const aira_image& image, std::vector<Area> areas, bool permanent);
    /// Returns the pages that the image's globals were on, unless it is the executable, which is never unloaded.
    Ranges removeImage(const aira_image& image);

    void addMapping(Range bytes);
    /// Returns whether any part was a known mapping.
    bool removeMapping(Range pages);

    /// Records a protection that the program chose, or with nothing that the pages are ordinary again.
    void restrict(Range pages, std::optional<Permission> permission);
    [[nodiscard]] const RangeMap<Permission>& restrictions() const { return restrictions_; }

    /// The area that holds an address, or the block in whose gaps it lies.
    [[nodiscard]] std::optional<Location> locate(Address address) const;

    /// Appends the areas that overlap a range, in no particular order.
    void findAreas(Range range, std::vector<Area>& areas) const;

    [[nodiscard]] std::optional<Object> objectAt(Address address) const;

private:
    void insert(const Area& area);

    std::map<Address, Area> areas_; ///< those outside the heap, by their ends
    std::map<const aira_image*, std::vector<Area>> unloadable_;
    RangeSet mappings_;
    RangeMap<Permission> restrictions_;
};

} // namespace aira::memory
