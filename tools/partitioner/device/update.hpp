#pragma once

#include "device/kernel.hpp"

namespace aira {

/// A load and a store that together fold a value into one place: `*p += x`, or `if (x > *p) *p = x`.
struct Update {
    llvm::Instruction* load = nullptr;
    llvm::StoreInst* store = nullptr;
    Fold fold = Fold::Add;
    llvm::CmpInst* test = nullptr; ///< In the second form.
    bool storesIfTrue = true;

    /// Succeeds only if nothing else looks at the value loaded.
    static std::optional<Update> match(llvm::StoreInst* store);

    /// Replaces both by one atomic operation.
    void makeAtomic() const;
};

} // namespace aira
