/// Gives the operands of a component's call to device code that AIRA did not compile.
///
/// Where pages can be protected, they become resident just as a kernel's do, and the two share them. Elsewhere, as in a
/// program that libaira has only been loaded into, each call copies. An operand says exactly which bytes are written,
/// so those are copied straight back, with no twins.
#pragma once

#include "memory/memory.hpp"

#include <aira/component.h>

#include <functional>

namespace aira::memory {

using Guest = std::function<int(const aira_context& context)>;

/// From an operand's first byte to its last.
std::size_t spanOf(const aira_operand& operand);

/// What a call would move, as things stand.
Traffic traffic(const aira_operand& operand);

struct CallTraffic : Traffic {
    std::uint64_t taken = 0; ///< The part of `toDevice` that the call writes, which the host will want back.
};
CallTraffic traffic(const aira_call& call);

/// Before a call on the host.
void bringHome(const aira_call& call);

/// Needs a Ready device, and waits for the call to end. `alongside` says that the host is at work on neighbouring
/// bytes.
LaunchResult launch(const aira_call& call, const Guest& guest, bool alongside);

/// Calls `guest` with the device's stream, and no operands. Needs a Ready device.
int visitDevice(const Guest& guest);

} // namespace aira::memory
