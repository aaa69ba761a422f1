/// Memory that AIRA neither allocated nor was told of: stacks, mapped files, and other allocators' heaps.
#pragma once

#include "memory/range.hpp"

namespace aira::memory {

/// The stretches of ordinary readable memory in the process, as the kernel lists them. Slow.
std::vector<Range> listMappings();

bool isMapped(Address address);

/// Copies as many leading bytes as can be read, and returns how many.
std::size_t readCarefully(Range range, std::byte* to);

/// The calling thread's stack from `floor` up; empty if the thread is running on some other stack.
Range stackAbove(Address floor);

/// Whether the process runs under a debugger, which would stop at every fault, or under Valgrind.
bool faultsAreObserved();

} // namespace aira::memory
