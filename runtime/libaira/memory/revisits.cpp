#include "memory/revisits.hpp"

#include <utility>

namespace aira::memory {
namespace {

constexpr unsigned kFirstGuesses = 120;
constexpr unsigned kMostGuesses = 16 * kFirstGuesses;
constexpr std::size_t kOvershoot = 3;           // What faults fetch, over a trimmed guess.
constexpr std::size_t kLargestGuess = 4 * kMiB; // Beyond this, faults are a small part of the cost.

} // namespace

std::optional<Revisits::Guess> Revisits::fault(Address instruction, Address address, Range object, Range window,
                                               bool write) {
    if (habit_ != nullptr) {
        // A fault far from a guess is other business, and does not show that it was too short.
        const std::size_t distance = std::max(address, firstPage_) - std::min(address, firstPage_);
        if (object_.holds(address) && (!guessed_ || distance <= 2 * (habit_->before + habit_->after))) {
            reached_ = {std::min(reached_.begin, window.begin), std::max(reached_.end, window.end)};
            written_ = written_ || write;
            ++faults_;
        }
        return std::nullopt;
    }
    if (!object.holds(address))
        return std::nullopt;
    habit_ = &habits_.at(instruction % 251 % habits_.size());
    if (habit_->instruction != instruction)
        *habit_ = {instruction};
    object_ = object;
    firstPage_ = roundDown(address, kPageBytes);
    reached_ = window;
    faults_ = 1;
    written_ = write;
    guessed_ = habit_->guessesLeft > 0;
    if (!guessed_)
        return std::nullopt;
    --habit_->guessesLeft;
    const Range pages{firstPage_ - std::min(firstPage_, habit_->before), firstPage_ + habit_->after};
    return Guess{pages & object.outward(), habit_->written || write};
}

void Revisits::adjust(Habit& habit) const {
    constexpr std::size_t kTrimmedPart = 10;
    const bool trimming = habit.enough != 0;
    const bool sufficed = faults_ == 1;
    const bool nearly = reached_.begin >= firstPage_ - habit.before && written_ <= habit.written &&
                        reached_.end - firstPage_ <= habit.after + habit.after / kTrimmedPart;
    if (trimming && sufficed) {
        habit.enough = habit.after;
        habit.after -= roundDown(habit.after / kTrimmedPart, kPageBytes);
    } else if (trimming) {
        habit.after = std::exchange(habit.enough, 0);
    } else if (!sufficed && nearly) {
        habit.after = std::max(habit.after, reached_.end - firstPage_);
    } else if (!sufficed) {
        habit.guessesLeft = habit.guessesInARow = 0;
    }
}

void Revisits::learn(Habit& habit) const {
    const std::size_t last = habit.before + habit.after;
    const bool alike = reached_.size() <= kOvershoot * last && last <= 2 * reached_.size() && written_ == habit.written;
    const bool worthwhile = faults_ > 1 && reached_.size() <= kLargestGuess;
    const unsigned guesses = alike && worthwhile ? std::clamp(2 * habit.guessesInARow, kFirstGuesses, kMostGuesses) : 0;
    const std::size_t after = reached_.end - firstPage_;
    habit = {habit.instruction, firstPage_ - reached_.begin, after, written_, guesses, guesses, after};
}

void Revisits::reset() {
    if (Habit* habit = std::exchange(habit_, nullptr))
        guessed_ ? adjust(*habit) : learn(*habit);
}

} // namespace aira::memory
