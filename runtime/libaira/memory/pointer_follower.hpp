/// Decides which bytes can be reached through one pointer.
///
/// The pointer need not be in its object: programs keep pointers one before an array, one past it, or moved by the
/// first index that they use. And the range of offsets is often unknown, or far too large. So:
///
/// - A modest known range is taken as it is, with every object that it overlaps. That is always right.
/// - Otherwise the launch gets the whole of every area *near* the pointer, cut to whatever is known of the range.
///   The heap leaves wide gaps around blocks, so near a block there is usually only that block; near a slot there is
///   its slab.
/// - A pointer with nothing near it is null or garbage, and is never followed.
///
/// Taking too much costs only time. What is taken for the sake of doubt is kept apart from what the pointer plainly
/// means, so that doubt does not make two arrays look as if they overlapped.
#pragma once

#include "memory/address_space.hpp"

#include <span>

namespace aira::memory {

/// Byte offsets from a pointer.
struct Offsets {
    std::optional<std::int64_t> begin;
    std::optional<std::int64_t> end;

    bool operator==(const Offsets&) const = default;
};

struct Piece {
    Range bytes;
    Area area;
};

enum class Trust : std::uint8_t {
    Named,  ///< the compiler saw which global the pointer is into
    Loaded, ///< it is a pointer, but to anywhere
};

class PointerFollower {
public:
    PointerFollower(const AddressSpace& space, Range stack) : space_(space), stack_(stack) {}

    /// Appends to `taken` what must be on the device, and to `meant` the part of it that the pointer plainly means.
    void follow(Address pointer, const Offsets& offsets, Trust trust, std::vector<Piece>& taken,
                std::vector<Piece>& meant);

    /// After `follow`, with the `sorted` pointers that begin with the same one: how many after it need not be followed,
    /// since they are rows of the same object. It may widen the last piece of both lists instead.
    std::size_t skipRows(std::span<const Address> sorted, const Offsets& offsets, std::vector<Piece>& taken,
                         std::vector<Piece>& meant) const;

    /// Whether a word could be a pointer to anything.
    bool leadsSomewhere(Address word);

    [[nodiscard]] bool usedStack() const { return usedStack_; }
    /// Whether an answer rested on mappings that can change without our knowledge.
    [[nodiscard]] bool usedForeign() const { return usedForeign_; }

private:
    std::optional<Location> locateKnown(Address address);
    std::optional<Location> locateForeign(Address address);
    void findAreas(Range range, bool withForeign);
    void findAreasNear(Address pointer, const std::optional<Location>& location);
    const std::vector<Range>& mappings();

    const AddressSpace& space_;
    Range stack_;
    std::optional<std::vector<Range>> mappings_; ///< read at most once
    std::vector<Area> found_;
    std::optional<Location> last_; ///< of the last pointer that was in an area of one object
    bool usedStack_ = false;
    bool usedForeign_ = false;
};

} // namespace aira::memory
