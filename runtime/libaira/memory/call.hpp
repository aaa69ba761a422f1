/// One call of a kernel's entry: its code, its grid, and the memory that it needs besides the program's data.
#pragma once

#include "memory/backing.hpp"

#include <unordered_map>

namespace aira::memory {

using Entries = std::unordered_map<const aira_variant*, DeviceEntry>;

class Call {
public:
    Call(Link& link, Backing& backing, const LaunchRequest& request)
        : link_(link), backing_(backing), request_(request) {}

    /// Adds to `seconds` if the code has to be loaded.
    DeviceStatus findEntry(Entries& entries, double& seconds);
    /// `kept` are the granules that must not be evicted to make room.
    DeviceStatus fillHeader(const Ranges& kept);
    DeviceStatus start(double* seconds);
    /// The same where nobody will wait, so that it can be held back for those that follow.
    DeviceStatus startSoon();

    [[nodiscard]] bool hasResults() const { return results_.host != nullptr; }
    /// Once it has ended. Returns whether it gave up.
    [[nodiscard]] bool takeResults() const;

private:
    DeviceStatus load(const aira_variant& variant, Entries& entries, double& seconds, const DeviceEntry*& found);
    [[nodiscard]] std::uint64_t scratchesInBlock() const;
    [[nodiscard]] std::uint64_t chooseBlocks(std::uint64_t scratchStride) const;
    void chooseDirection(aira_launch_header& header);

    Link& link_;
    Backing& backing_;
    const LaunchRequest& request_;
    const DeviceEntry* entry_ = nullptr;
    const DeviceEntry* fused_ = nullptr;
    BlockSize block_;
    std::uint64_t blocks_ = 1;
    ResultBlock results_;
};

} // namespace aira::memory
