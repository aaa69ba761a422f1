#include "memory/heap/free_addresses.hpp"

namespace aira::memory::heap {

Range FreeAddresses::take(std::size_t size, std::size_t alignment) {
    const auto fit = bySize_.lower_bound({size + alignment - kPageBytes, 0});
    if (fit == bySize_.end())
        return {};
    const Range hole{fit->second, fit->second + fit->first};
    const Range taken = Range::clamped(roundUp(hole.begin, alignment), size);
    remove(hole);
    add({hole.begin, taken.begin});
    add({taken.end, hole.end});
    return taken;
}

void FreeAddresses::give(Range range) {
    if (const auto after = byEnd_.upper_bound(range.end); after != byEnd_.end() && after->second == range.end) {
        range.end = after->first;
        remove({after->second, after->first});
    }
    if (const auto before = byEnd_.find(range.begin); before != byEnd_.end()) {
        range.begin = before->second;
        remove({before->second, before->first});
    }
    add(range);
}

void FreeAddresses::add(Range range) {
    if (range.empty())
        return;
    byEnd_.emplace(range.end, range.begin);
    bySize_.emplace(range.size(), range.begin);
}

void FreeAddresses::remove(Range range) {
    byEnd_.erase(range.end);
    bySize_.erase({range.size(), range.begin});
}

} // namespace aira::memory::heap
