/// Long tables of pointers, such as a graph's index of its rows. Reading one takes longer than many a kernel, so it is
/// read once for all the kernels that use it, and not again because something else was freed.
#pragma once

#include "memory/tables.hpp"

#include <memory>

namespace aira::memory {

/// The least distance between two pointers, null ones apart.
std::size_t leastSpacing(std::span<const Address> sorted);

class LongTable {
public:
    /// The arguments of Tables::read.
    struct Place {
        Range bytes;
        Address first = 0;
        std::size_t stride = 0;

        bool operator==(const Place&) const = default;
    };

    LongTable(const AddressSpace& space, Residency& residency, Place place);

    [[nodiscard]] const Place& place() const { return place_; }
    [[nodiscard]] std::span<const Address> sorted() const { return sorted_.empty() ? table_.words() : sorted_; }
    [[nodiscard]] std::size_t spacing() const { return spacing_; }

    /// Its bytes must still be mapped. Once false, it stays so.
    bool isCurrent() { return current_ = current_ && table_.unchanged(); }

private:
    Place place_;
    Tables table_;
    std::vector<Address> sorted_; ///< empty if the table is in order
    std::size_t spacing_;
    bool current_ = true;
};

/// Finds those that some Reach still holds.
class LongTables {
public:
    LongTables(const AddressSpace& space, Residency& residency) : space_(space), residency_(residency) {}

    /// Null if the table is short, or must be read with care.
    std::shared_ptr<LongTable> at(const LongTable::Place& place, const Area& area);

private:
    const AddressSpace& space_;
    Residency& residency_;
    std::vector<std::weak_ptr<LongTable>> known_;
};

} // namespace aira::memory
