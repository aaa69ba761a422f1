#pragma once

#include "device/kernel.hpp"

namespace aira {

/// Decides where each captured variable lives on the device, and proves that running iterations apart from each
/// other leaves in it what the serial loop would.
///
/// A variable that is only read becomes parameters. One that each iteration writes before it reads is private,
/// whatever the author declared. One that only accumulates, or keeps a minimum with its index, becomes a Carrier.
/// What cannot be taken apart into scalars stays in the host's memory, or is a private array.
Verdict placeVariables(Kernel& kernel);

} // namespace aira
