/// Device memory for data that streams, which needs no mapping from one chunk to the next.
///
/// Mapping memory takes longer than filling it. So each array of the loop gets a *ring*: memory for one chunk of it,
/// mapped over and over along the whole array. Any stretch that is no longer than the ring then has memory of its own.
#pragma once

#include "memory/link.hpp"

namespace aira::memory {

class Rings {
public:
    struct Ring {
        Range host;
        std::size_t bytes = 0;
        bool operator==(const Ring&) const = default;
    };
    using Layout = std::vector<Ring>;

    /// For chunks of a loop that reaches `whole`, none larger than `chunk`. Empty if they would take over `room`.
    static Layout plan(const Ranges& whole, const Ranges& chunk, const Mirror& mirror, std::size_t room);

    explicit Rings(Link& link) : link_(link) {}

    [[nodiscard]] bool lieAs(const Layout& layout) const { return layout == layout_; }
    /// In place of those before. Where the device is full, none are left.
    DeviceStatus lay(const Layout& layout);

    /// Whether these bytes all have memory, and no two the same.
    [[nodiscard]] bool hold(const Ranges& bytes) const;
    [[nodiscard]] std::size_t bytes() const;

private:
    Link& link_;
    Layout layout_;
};

} // namespace aira::memory
