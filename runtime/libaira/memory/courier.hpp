/// A further device, which takes chunks of a loop but keeps nothing resident.
///
/// Each byte goes by way of twins: what has changed on the host is sent, and what a kernel changed is stored back at
/// once. So it needs neither page protection nor the memory lock, works beside the main device, and can fail at any
/// moment without losing anything. One thread uses it at a time.
#pragma once

#include "memory/memory.hpp"

namespace aira::memory {

class Courier {
public:
    /// `number` is a GPU's ordinal, or an emulated device's slowdown. It is opened at its first launch.
    Courier(DeviceKind kind, int number);
    Courier(const Courier&) = delete;
    Courier& operator=(const Courier&) = delete;
    ~Courier();

    /// As memory::launch, for a kernel that cannot give up. The host should have the footprint's newest copy.
    LaunchResult launch(const LaunchRequest& request, const Footprint& footprint);

private:
    struct State;

    DeviceKind kind_;
    int number_;
    std::unique_ptr<State> state_;
};

} // namespace aira::memory
