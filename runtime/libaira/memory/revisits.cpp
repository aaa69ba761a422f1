#include "memory/revisits.hpp"

#include <utility>

namespace aira::memory {
namespace {

constexpr unsigned kGuessesInARow = 120;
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

void Revisits::trim(Habit& habit, bool sufficed) {
    constexpr std::size_t kTrimmedPart = 10;
    if (habit.enough == 0) {
        habit.guessesLeft = sufficed ? habit.guessesLeft : 0;
    } else if (sufficed) {
        habit.enough = habit.after;
        habit.after -= roundDown(habit.after / kTrimmedPart, kPageBytes);
    } else {
        habit.after = std::exchange(habit.enough, 0);
    }
}

void Revisits::reset() {
    Habit* habit = std::exchange(habit_, nullptr);
    if (habit == nullptr)
        return;
    if (guessed_)
        return trim(*habit, faults_ == 1);
    const std::size_t last = habit->before + habit->after;
    const bool alike = reached_.size() <= 2 * last && last <= 2 * reached_.size() && written_ == habit->written;
    const bool worthwhile = faults_ > 1 && reached_.size() <= kLargestGuess;
    *habit = {habit->instruction,
              firstPage_ - reached_.begin,
              reached_.end - firstPage_,
              written_,
              alike && worthwhile ? kGuessesInARow : 0,
              reached_.end - firstPage_};
}

} // namespace aira::memory
