#pragma once

#include "device/origins.hpp"
#include "device/ranges.hpp"

namespace aira {

/// Private arrays that become scalars once each thread runs only one trip of some loops, because trip k of all those
/// loops uses element k and no other. A row of running sums is the usual case.
class Contraction {
public:
    /// Fails if `loops` leave private data behind in any other way.
    static std::optional<Contraction> find(const std::set<llvm::Loop*>& loops, llvm::ArrayRef<MemoryAccess> accesses,
                                           Origins& origins, Ranges& ranges);

    void apply() const;

private:
    struct Array {
        llvm::AllocaInst* memory = nullptr;
        llvm::Type* element = nullptr;
        std::vector<MemoryAccess> accesses;
    };

    std::vector<Array> arrays_;
};

/// The private sources in which a trip of `loop` writes what another trip, or the code after the loop, can read.
std::set<int> privatesLeftBy(const llvm::Loop* loop, Origins& origins);

} // namespace aira
