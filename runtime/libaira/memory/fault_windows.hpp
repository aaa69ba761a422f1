/// Guesses how much to bring home for a fault.
///
/// A glance at a residual should move a page; a loop over an array should move it in a few large pieces. So a fault
/// next to an earlier window continues that stream with twice the size, and many scattered faults make every new
/// window larger. Each launch starts the guessing afresh, except that streams grow at once to about the size that
/// they reached last time, since serial code between kernels tends to repeat itself.
#pragma once

#include "memory/range.hpp"

#include <array>

namespace aira::memory {

class FaultWindows {
public:
    /// Whole pages, among them that of `address`. `object` is what the address is in.
    Range choose(Address address, Range object);
    void reset();

private:
    struct Stream {
        Range last;
        std::size_t bytes = 0; ///< what `last` would have been, had its object not ended
    };

    std::array<Stream, 32> streams_;
    std::size_t streamCount_ = 0; ///< begun since the reset; the latest are kept
    std::size_t largestStream_ = 0;
    std::size_t expectedStream_ = 0;
};

} // namespace aira::memory
