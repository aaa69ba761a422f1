/// Decides which pages get a wire (wire.hpp), and sends copies by way of those that have one.
///
/// A wire spares each copy its pass through a buffer, and costs about as much as one or two such passes. Most data
/// crosses the bus only twice, so pages are wired once they have crossed three times.
#pragma once

#include "memory/range_map.hpp"
#include "memory/wire.hpp"

namespace aira::memory {

struct Manager;

class Wiring {
public:
    /// Holding this keeps the wires that it uses.
    struct Route {
        std::vector<Transfer> direct;
        Ranges staged;
        std::vector<std::shared_ptr<const Wire>> wires;
    };

    /// For a copy between these bytes and their mirror, which counts towards wiring those that are staged.
    Route route(const Ranges& bytes, const Mirror& mirror, bool toDevice);

    [[nodiscard]] bool hasWireIn(const Ranges& pages) const { return !wires_.within(pages).empty(); }
    /// Has these wired next, as if they had paid.
    void expect(const Ranges& pages);

    /// How much may be wired at once.
    [[nodiscard]] std::size_t limit(const Manager& manager) const;

    /// Between launches, since the pages are closed meanwhile.
    void wireWhatHasPaid(Manager& manager);

    /// Before these addresses get other pages, or their pages other owners.
    void unwire(Range pages);

private:
    struct Tally {
        Range hull;
        std::size_t bytes = 0;
    };

    void count(Range bytes);
    void wire(Manager& manager, Range pages);

    RangeMap<std::shared_ptr<const Wire>> wires_;
    std::size_t wiredBytes_ = 0;
    std::map<Address, Tally> tallies_; ///< by the start of their district
    Ranges due_;
    std::optional<bool> works_;
};

} // namespace aira::memory
