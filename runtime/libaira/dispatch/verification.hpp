#pragma once

#include "dispatch/comparison.hpp"
#include "dispatch/offload.hpp"

#include <string>
#include <vector>

namespace aira {

/// For AIRA_VERIFY: what a device made of a launch, kept until the CPU has run it too.
class Verification {
public:
    /// Call after a rehearsal that is Done, and before the CPU runs the loop.
    Verification(const Offload& offload, const aira_loop& loop, std::vector<memory::RehearsedWrite> writes);

    /// Call once the CPU has finished the loop. Gives a sentence for each array or variable that differs.
    [[nodiscard]] std::vector<std::string> differences(const char* device) const;

private:
    struct Output {
        const char* name;
        Element element;
        const std::byte* address;
        std::uintptr_t origin; ///< The address of index 0; 0 for a variable that is no array.
        std::vector<std::byte> before;
        std::vector<std::byte> device;
        bool onlyChanged;
        bool mayBeStale; ///< Thread 0's copy of a result, which it cannot bring up to date after a `nowait`.
    };

    std::vector<Output> outputs_;
};

} // namespace aira
