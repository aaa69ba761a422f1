/// Reads pointers out of the program's memory, and knows cheaply whether they are still there.
#pragma once

#include "memory/address_space.hpp"
#include "memory/fault_windows.hpp"
#include "memory/residency.hpp"

#include <span>

namespace aira::memory {

class Tables {
public:
    Tables(const AddressSpace& space, Residency& residency) : space_(&space), residency_(&residency) {}

    /// Reads the words at `first + k * stride` that lie wholly in `bytes`. Those that cannot be read are null.
    void read(Range bytes, Address first, std::size_t stride, bool foreign);

    /// Everything read so far, in order.
    [[nodiscard]] std::span<const Address> words() const { return words_; }

    /// Resident words are watched and cost nothing. The others are read again.
    bool unchanged();

private:
    /// Tables are read in parts of about a page, so that an edge that is not resident does not spoil the rest.
    struct Part {
        Address first = 0;
        std::size_t stride = 0;
        std::size_t wordIndex = 0;
        std::uint32_t count = 0;
        bool careful = false;
        std::optional<std::uint64_t> watchedSince{};

        [[nodiscard]] Range bytes() const { return Range::clamped(first, (count - 1) * stride + sizeof(Address)); }
    };

    void load(Part& part, Address* words);

    const AddressSpace* space_;
    Residency* residency_;
    FaultWindows windows_;
    std::vector<Part> parts_;
    std::vector<Address> words_;
    std::vector<std::size_t> unwatched_;
    std::uint64_t watchesEnded_ = 0; ///< when `unwatched_` was made
};

} // namespace aira::memory
