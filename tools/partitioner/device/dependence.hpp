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

/// A condition on the launch under which no two threads touch the same byte, one of them writing, if trip k of every
/// loop named in `accesses` goes to thread k. kUnknown where none was found that can be expected to hold.
///
/// Accesses in different groups are taken to be apart, as AIRA_VARIANT_DISJOINT promises. `scope` is as in
/// Ranges::Copy.
Expression independenceCondition(Kernel& kernel, Origins& origins, Ranges& ranges, llvm::ArrayRef<Shared> accesses,
                                 const llvm::Loop* scope);

} // namespace aira
