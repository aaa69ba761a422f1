#pragma once

#include "device/folds.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

namespace aira {

/// An inner loop in a shape that lets threads take different trips: its trips can be counted beforehand, and all that
/// one trip hands to the next, memory apart, is counters and running totals.
class SharedLoop {
public:
    struct Total {
        llvm::PHINode* running;
        Fold fold;
    };

    /// Trips by their numbers; the end is exclusive.
    struct Stretch {
        llvm::Value* begin;
        llvm::Value* end;
    };
    using Renumber = llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&, llvm::Value* trip, llvm::Value* trips)>;

    /// With `mayGiveUp`, a trip may also leave it to give up, which threads that wait for each other cannot allow.
    static std::optional<SharedLoop> recognise(llvm::Loop* loop, llvm::ScalarEvolution& evolution, bool mayGiveUp);

    [[nodiscard]] llvm::Loop* loop() const { return loop_; }
    [[nodiscard]] llvm::ArrayRef<Total> totals() const { return totals_; }

    /// Computes, in front of the loop, what `restrict` needs from the analyses. Do it for all loops before restricting
    /// any.
    void prepare(llvm::ScalarEvolution& evolution);

    [[nodiscard]] llvm::Value* trips() const { return trips_; }

    /// Says that the `first` given to `restrict` is always one of its trips.
    void assumeInRange() { inRange_ = true; }

    /// Makes the loop run only trips `first`, `first + stride` and so on; with no stride, only `first`. A stride is
    /// a power of two. `renumber` may permute the trips. Returns the phi that holds each total afterwards.
    std::vector<llvm::PHINode*> restrict(llvm::Value* first, llvm::Value* stride, Renumber renumber);

    /// The same, but in up to three stretches, of which `serial` is the middle one. The thread whose `first` is 0 runs
    /// all of that, in order. `wait` is given the place where each stretch has ended.
    std::vector<llvm::PHINode*> restrictAround(Stretch serial, llvm::Value* first, llvm::Value* stride,
                                               Renumber renumber, llvm::function_ref<void(llvm::Instruction*)> wait);

private:
    llvm::Loop* loop_ = nullptr;
    llvm::BasicBlock* exit_ = nullptr;
    std::vector<Total> totals_;
    std::vector<std::pair<llvm::PHINode*, llvm::Value*>> counters_; ///< With their steps.
    llvm::Value* trips_ = nullptr;
    bool inRange_ = false;
};

} // namespace aira
