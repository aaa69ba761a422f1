#pragma once

#include "device/kernel.hpp"

namespace aira {

/// One way to run a kernel: a copy of its body, and how that is spread over a device's threads.
struct Variant {
    llvm::Function* body = nullptr;
    bool disjoint = false;
    std::vector<Expression> counts; ///< The kernel's own dimensions, then one for each inner loop that became one.
    unsigned fastest = 0;           ///< The dimension in which neighbouring threads differ.
    Expression lanes = kUnknown;    ///< How many threads share the inner loops of one item, if they do.
    Expression condition = kUnknown;
    Expression scattered = kUnknown;
    Expression scratchBytes = kUnknown;
};

} // namespace aira
