#pragma once

#include "device/ranges.hpp"

namespace aira {

/// The sum of `weight` over the instructions that one iteration executes, as an expression that is always known.
/// Inner loops count with the launch's trip counts where those can be told, and branches with static estimates.
/// A loop with fewer than `leastTrips` counts only for the loops in it.
Expression sumOverIteration(Kernel& kernel, llvm::Function& body, Ranges& ranges,
                            llvm::function_ref<double(llvm::Instruction&)> weight, std::int64_t leastTrips = 0);

/// Fills in the costs of `kernel.image`.
void estimateCosts(Kernel& kernel);

} // namespace aira
