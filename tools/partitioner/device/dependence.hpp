#pragma once

#include "device/origins.hpp"
#include "device/ranges.hpp"

namespace aira {

/// An access, and the loop round it whose trips are to run in different threads. With no loop, every thread makes it.
struct Shared {
    MemoryAccess access;
    const llvm::Loop* loop = nullptr;
    bool common = false; ///< It is to private memory, but those threads will have it in common.
};

/// What may stand in for a proof that two accesses are independent.
struct Assurances {
    /// Accesses in different groups are apart, as AIRA_VARIANT_DISJOINT promises.
    bool disjoint = true;
    /// A launch can check a condition, since another variant stands behind this one.
    bool conditions = true;
    /// The rows of a jagged array are apart, as AIRA_VARIANT_ROWS_APART promises.
    bool rowsApart = false;
    /// Offered a pair of which nothing else assures, it says whether the kernel will compare the two itself.
    llvm::function_ref<bool(const MemoryAccess& write, const MemoryAccess& other)> compare = nullptr;
};

/// A condition on the launch under which no two threads touch the same byte, one of them writing, if trip k of every
/// loop named in `accesses` goes to thread k. kUnknown where none was found that can be expected to hold.
///
/// `scope` is as in Ranges::Copy.
Expression independenceCondition(Kernel& kernel, Origins& origins, Ranges& ranges, llvm::ArrayRef<Shared> accesses,
                                 const llvm::Loop* scope, const Assurances& assurances = {});

} // namespace aira
