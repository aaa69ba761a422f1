/// Learns what serial code does each time that it runs between kernels, so that one fault can do the work of several.
///
/// A *visit* is the faults in one object between two launches, and is known by the instruction that began it. Where two
/// visits in a row reached about as far from their first address, the next is fetched whole. Faults overshoot, so the
/// guess is then trimmed until it proves too short. It shows nothing else, so every so often a visit is left to its
/// faults again.
#pragma once

#include "memory/range.hpp"

#include <array>
#include <optional>

namespace aira::memory {

class Revisits {
public:
    struct Guess {
        Range pages;
        bool written = false;
    };

    /// For every fault. `window` is what would be fetched for it otherwise.
    std::optional<Guess> fault(Address instruction, Address address, Range object, Range window, bool write);
    /// At each launch.
    void reset();

private:
    struct Habit {
        Address instruction = 0;
        std::size_t before = 0; ///< from the first page
        std::size_t after = 0;
        bool written = false;
        unsigned guessesLeft = 0;
        std::size_t enough = 0; ///< the last `after` that was, while it is being trimmed
    };

    static void trim(Habit& habit, bool sufficed);

    std::array<Habit, 16> habits_{};
    Habit* habit_ = nullptr; ///< of the visit under way
    Range object_;
    Address firstPage_ = 0;
    Range reached_;
    unsigned faults_ = 0;
    bool written_ = false;
    bool guessed_ = false;
};

} // namespace aira::memory
