/// Writes to pages that the program's threads must not yet see.
///
/// Opening a page and then filling it would show another thread the old contents. So the data goes in by a back
/// door while the page still faults. Large ranges are moved aside with `mremap`, filled and moved back, which costs
/// next to nothing. Small ones are written through /proc/self/mem, which ignores protection and changes no mapping.
/// Where the system allows neither, fresh pages are filled and moved over the old ones.
#pragma once

#include "memory/range.hpp"

#include <functional>

namespace aira::memory {

/// Spare addresses at the same offset in a huge page as `pages`, so that huge pages move whole.
class Siding {
public:
    explicit Siding(Range pages);
    Siding(const Siding&) = delete;
    Siding& operator=(const Siding&) = delete;
    ~Siding();

    /// Null if there are none.
    [[nodiscard]] std::byte* begin() const { return begin_; }
    bool moveOnto(Range pages);
    void keepForGood() { begin_ = nullptr; }

private:
    std::size_t bytes_;
    void* mapped_;
    std::byte* begin_ = nullptr;
    Range vacated_;
};

/// Writes the new contents to the address that it is given.
using PageSource = std::function<void(std::byte* contents)>;

/// `pages` are private. They end up with the protection that they have now, which the caller states. On failure
/// their contents are undefined.
bool fillClosedPages(Range pages, int protection, const PageSource& source);

} // namespace aira::memory
