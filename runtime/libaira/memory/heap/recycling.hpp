/// Programs often allocate the same temporary arrays at each step, and only kernels touch them. Such a block is
/// *retired* by `free`: it keeps its place, its pages' states and the footprints that name it, and the next `malloc` of
/// its size gets it back. Nothing is then mapped, protected or copied. This keeps the lists; blocks.cpp acts on them.
#pragma once

#include "memory/range.hpp"

#include <array>
#include <optional>

namespace aira::memory::heap {

class Recycling {
public:
    /// A block that a kernel could reach has been released for good.
    void noteRelease(std::size_t size) { released_.at(releases_++ % released_.size()) = size; }
    [[nodiscard]] bool recurs(std::size_t size) const { return std::ranges::count(released_, size) > 0; }

    void retire(Range bytes) {
        retired_.push_back(bytes);
        bytes_ += bytes.size();
    }

    /// The one that was retired last.
    std::optional<Address> take(std::size_t size, std::size_t alignment) {
        const auto fitting = std::find_if(retired_.rbegin(), retired_.rend(), [&](Range bytes) {
            return bytes.size() == size && bytes.begin % alignment == 0;
        });
        return fitting != retired_.rend() ? std::optional(remove(fitting.base() - 1)) : std::nullopt;
    }

    /// The oldest, if there are too many or they hold more than `maxBytes`.
    std::optional<Address> takeSurplus(std::size_t maxBytes) {
        return bytes_ > maxBytes || retired_.size() > kMost ? std::optional(remove(retired_.begin())) : std::nullopt;
    }

private:
    static constexpr std::size_t kMost = 256;

    Address remove(Ranges::iterator position) {
        const Range bytes = *position;
        retired_.erase(position);
        bytes_ -= bytes.size();
        return bytes.begin;
    }

    std::array<std::size_t, kMost> released_{};
    std::size_t releases_ = 0;
    Ranges retired_; ///< oldest first
    std::size_t bytes_ = 0;
};

} // namespace aira::memory::heap
