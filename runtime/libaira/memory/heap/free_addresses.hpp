#pragma once

#include "memory/range.hpp"

#include <map>
#include <set>

namespace aira::memory::heap {

/// Hands out page-aligned ranges of addresses by best fit. It maps nothing.
class FreeAddresses {
public:
    explicit FreeAddresses(Range all) { add(all); }

    /// Empty if there is no room.
    Range take(std::size_t size, std::size_t alignment);
    void give(Range range);

private:
    void add(Range range);
    void remove(Range range);

    std::map<Address, Address> byEnd_;
    std::set<std::pair<std::size_t, Address>> bySize_;
};

} // namespace aira::memory::heap
