#include "memory/pins.hpp"

#include "memory/callers.hpp"

#include <atomic>

namespace aira::memory {
namespace {

constexpr std::size_t kPinSlots = 512;

struct StoredPin {
    std::atomic<Address> end;        ///< zero while the slot is free
    std::atomic<Address> belowLimit; ///< `kAddressLimit - begin`, so that a slot which is half set pins nothing
};

std::array<StoredPin, kPinSlots> pinSlots;
/// Calls that found no free slot. While there are any, everything counts as pinned.
std::atomic<int> unlistedPins = 0;
AIRA_THREAD_LOCAL std::uint16_t firstSlotToTry = 0;

} // namespace

void Pins::add(Range pages) {
    if (count_ == slots_.size()) {
        StoredPin& last = pinSlots[slots_.back()];
        last.end = std::max(last.end.load(), pages.end);
        last.belowLimit = std::max(last.belowLimit.load(), kAddressLimit - pages.begin);
        return;
    }
    for (std::size_t tried = 0; tried < kPinSlots; ++tried) {
        const std::uint16_t slot = (firstSlotToTry + tried) % kPinSlots;
        if (Address expected = 0; pinSlots[slot].end.compare_exchange_strong(expected, pages.end)) {
            pinSlots[slot].belowLimit = kAddressLimit - pages.begin;
            if (count_ == 0)
                firstSlotToTry = slot;
            slots_[count_++] = slot;
            return;
        }
    }
    if (!overflowed_)
        ++unlistedPins;
    overflowed_ = true;
}

Pins::~Pins() {
    for (std::size_t i = 0; i < count_; ++i) {
        pinSlots[slots_[i]].belowLimit.store(0, std::memory_order_release);
        pinSlots[slots_[i]].end.store(0, std::memory_order_release);
    }
    if (overflowed_)
        --unlistedPins;
}

Ranges Pins::all() {
    if (unlistedPins > 0)
        return {kEverywhere};
    Ranges pinned;
    for (const StoredPin& pin : pinSlots) {
        if (const Address end = pin.end.load(); end != 0)
            append(pinned, {kAddressLimit - pin.belowLimit.load(), end});
    }
    normalise(pinned);
    return pinned;
}

void Pins::dropAll() {
    for (StoredPin& pin : pinSlots) {
        if (pin.end != 0) {
            pin.belowLimit = 0;
            pin.end = 0;
        }
    }
    unlistedPins = 0;
}

} // namespace aira::memory
