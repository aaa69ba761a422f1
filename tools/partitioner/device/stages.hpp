#pragma once

#include "device/tile_addresses.hpp"

namespace aira {

/// Takes the loads of a tile's inner loops through shared memory, where the tiles of a block need the same values.
///
/// The warps of a block lie across, and their lanes along. A load that varies with only one of those sides, as both of
/// a matrix product's do, is *staged*: every few trips the block fetches what all its tiles will want in the next few,
/// with neighbouring threads on neighbouring addresses. library/stage.h does the fetching.
class Stages {
public:
    static constexpr unsigned kWarps = 8;

    /// Before the body changes. `lengths` are those of a tile.
    Stages(Kernel& kernel, llvm::Function& body, const Jam& jam, TileAddresses& addresses, Jam::Lengths lengths);

    [[nodiscard]] bool empty() const { return loops_.empty(); }

    /// For each copy that the jam makes. False if it is not staged.
    bool take(const Jam::Access& access);

    /// After the jam. `warp` and `lane` are this thread's in its block.
    void apply(llvm::Value* warp, llvm::Value* lane);

private:
    struct Load {
        const llvm::Instruction* original = nullptr;
        size_t side = 0;
        unsigned bytes = 0;
        TileAddresses::Walk walk;
        std::vector<llvm::LoadInst*> copies{}; ///< By their place on that side.
    };
    struct StagedLoop {
        llvm::BasicBlock* block = nullptr;
        llvm::Value* trips = nullptr;
        unsigned depth = 0; ///< How many trips are fetched at once.
        std::vector<Load> loads{};
    };

    void consider(llvm::Loop& loop, const Jam& jam, TileAddresses& addresses);
    [[nodiscard]] unsigned bytesOfTrip(const Load& load) const;
    void apply(const StagedLoop& loop, llvm::Value* warp, llvm::Value* lane) const;

    Kernel& kernel_;
    Jam::Lengths lengths_;
    std::vector<StagedLoop> loops_;
};

/// The host pointer that a call fetches from, if it is one that Stages has made.
llvm::Use* stagedPointer(llvm::Instruction& instruction);

} // namespace aira
