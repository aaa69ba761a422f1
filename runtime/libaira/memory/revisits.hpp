/// Learns what serial code does each time that it runs between kernels, so that one fault can do the work of several.
///
/// A *visit* is the faults in one object between two launches, and is known by the instruction that began it. Where two
/// visits in a row reached about as far from their first address, the next is fetched whole. Faults overshoot, so the
/// guess is then trimmed until it proves too short, and grows again if a later visit needs a little more. It shows
/// nothing else, so a visit is left to its faults again now and then, and more seldom each time that it is the same.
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
        unsigned guessesInARow = 0;
        unsigned guessesLeft = 0;
        std::size_t enough = 0; ///< the last `after` that was, while it is being trimmed
    };

    void adjust(Habit& habit) const;
    void learn(Habit& habit) const;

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
