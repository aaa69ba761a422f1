#pragma once

#include "device/origins.hpp"
#include "device/shared_loop.hpp"

namespace aira {

/// Pairs of accesses in one loop that the kernel compares for itself, each time that it comes to the loop.
///
/// Only there is it known where the rows of a jagged array lie, whether two names are for one array, or which trip
/// overwrites a value that all trips read. The trips that depend on others then run in order, and the rest in parallel.
class Overlaps {
public:
    Overlaps(const llvm::Loop* loop, llvm::ScalarEvolution& evolution) : loop_(loop), evolution_(&evolution) {}

    /// False if the kernel could not compare them: each must step evenly, or stay in place and only read.
    bool add(const MemoryAccess& write, const MemoryAccess& other);
    [[nodiscard]] bool empty() const { return pairs_.empty(); }

    /// Compares them in front of the loop, and returns the trips that must run in order.
    [[nodiscard]] SharedLoop::Stretch findSerialTrips(llvm::Value* trips) const;

private:
    struct Walk {
        const llvm::SCEV* start = nullptr;
        const llvm::SCEV* step = nullptr;
        std::int64_t bytes = 0;
    };

    [[nodiscard]] std::optional<Walk> walkOf(const MemoryAccess& access) const;

    const llvm::Loop* loop_;
    llvm::ScalarEvolution* evolution_;
    std::vector<std::pair<Walk, Walk>> pairs_;
};

} // namespace aira
