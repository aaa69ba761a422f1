/// Everything that one launch can reach, and the cache that spares most launches from finding it out again.
#pragma once

#include "memory/reach.hpp"

#include <unordered_map>

namespace aira::memory {

/// How a footprint gets to the device, given which pages are resident and which must not be protected.
struct Plan {
    Ranges guarded{}; ///< pages that are or become resident
    Ranges guardedWritten{};
    Ranges loose{}; ///< bytes that go by way of twins
    Ranges looseWritten{};
    Ranges granules{};
};

class Footprint {
public:
    const aira_kernel* kernel = nullptr;
    std::vector<AccessValues> values;
    std::size_t hash = 0; ///< of those
    Range stack;
    std::uint64_t layoutEpoch = 0;
    std::vector<std::shared_ptr<Reach>> reaches;

    FootprintSummary summary;
    Ranges bytes;
    Ranges written;
    Ranges meantWritten;
    Ranges filled;      ///< certain to be written
    Ranges overwritten; ///< the same, and not read
    Ranges guardable;
    Ranges foreign;

    // Remembered from one launch to the next, with the residency's counters at the time.
    bool reused = false;
    std::optional<bool> disjoint;
    std::optional<bool> rowsApart;
    Plan plan;
    std::uint64_t inPlaceAt = 0; ///< the plan has been carried out, and no page has changed state since
    Traffic traffic;
    std::uint64_t trafficAt = 0;
    std::uint64_t watchesEndedAt = 0;

    /// Calls `visit` with each AccessReach and its aira_access.
    template <class Visit>
    void forEachAccess(Visit visit) const {
        for (const std::shared_ptr<Reach>& reach : reaches) {
            for (const AccessReach& access : reach->accesses())
                visit(access, kernel->accesses[access.access]);
        }
    }

    [[nodiscard]] bool groupsAreDisjoint() const;
    [[nodiscard]] bool rowsAreApart() const;
    /// The pages that both reach, and that one of them writes.
    [[nodiscard]] Ranges contestedWith(const Footprint& other) const;

    /// `excluded` are pages that must stay open. Leaves the granules empty.
    [[nodiscard]] Plan makePlan(const Residency& residency, const Ranges& excluded) const;
};

class FootprintCache {
public:
    FootprintCache(const AddressSpace& space, Residency& residency) : space_(space), residency_(residency) {}

    FootprintPtr resolve(const aira_kernel& kernel, std::span<const std::optional<std::int64_t>> values, Range stack);
    /// The same footprint, after other threads may have freed memory that it took in.
    FootprintPtr refresh(const Footprint& footprint);
    void forget(const aira_kernel& kernel) { kernels_.erase(&kernel); }

private:
    /// The most recently used come first.
    struct KernelCache {
        std::vector<FootprintPtr> footprints;
        std::vector<std::shared_ptr<Reach>> reaches; ///< those with tables, which are slow to make
    };

    FootprintPtr lookUp(const aira_kernel& kernel, Range stack);
    std::shared_ptr<Reach> reachFor(KernelCache& cache, const aira_kernel& kernel, std::size_t root, Range stack);
    void combine(Footprint& footprint) const;

    const AddressSpace& space_;
    Residency& residency_;
    LongTables longTables_{space_, residency_};
    std::unordered_map<const aira_kernel*, KernelCache> kernels_;
    std::vector<AccessValues> values_; ///< of the launch being resolved
};

} // namespace aira::memory
