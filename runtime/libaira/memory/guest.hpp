/// Launches of device code that AIRA did not compile, such as cuBLAS's or a user's own.
///
/// A guest finds its footprint in the mirror, as a kernel does. Bytes that had better not be resident are *staged*
/// instead: packed into a workspace before it runs, and unpacked afterwards.
#pragma once

#include "memory/memory.hpp"
#include "memory/range.hpp"

#include <functional>

namespace aira::memory {

struct StagedBytes {
    Range host;
    std::size_t offset = 0; ///< in the workspace
};

struct Guest {
    std::size_t workspaceBytes = 0;
    std::vector<StagedBytes> inputs;
    std::vector<StagedBytes> outputs;

    /// Runs with the memory lock held, so it must not touch the program's memory. Any outcome but Ok or a fatal one
    /// says that it has written nothing.
    std::function<DeviceStatus(const Mirror& mirror, DeviceAddress workspace, void* stream)> run;
};

// The two steps that `launch` takes for a guest.

struct Manager;

/// Sends the inputs, runs it and waits. `kept` are the granules of its footprint.
DeviceStatus runGuest(Manager& manager, const Guest& guest, const Ranges& kept, LaunchResult& result);
/// Stops the program if the device fails, since the outputs may by then have replaced some of the inputs.
void storeGuestResults(Manager& manager, const Guest& guest, LaunchResult& result);

} // namespace aira::memory
