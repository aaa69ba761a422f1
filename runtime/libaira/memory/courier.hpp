/// A way to a device that takes chunks of a loop but keeps nothing resident: a further device, or a further stream of
/// work on the main one.
///
/// What a chunk reads is sent, unless the last chunk left it there, and what it fills is fetched at once. Bytes that it
/// may or may not write go by way of twins. So a courier needs neither page protection nor the memory lock, and works
/// beside the main device. One thread uses it at a time.
#pragma once

#include "memory/memory.hpp"
#include "memory/rings.hpp"

namespace aira::memory {

class Courier {
public:
    /// `number` is a GPU's ordinal, or an emulated device's slowdown. It is opened at its first launch.
    Courier(DeviceKind kind, int number);
    Courier(const Courier&) = delete;
    Courier& operator=(const Courier&) = delete;
    ~Courier();

    /// Before a loop's chunks. It will take no more than `deviceBytes`.
    void begin(std::uint64_t deviceBytes);
    /// The same for a stream on the main device, of chunks none of which is larger than `chunk`.
    void begin(std::uint64_t deviceBytes, const Footprint& whole, const Footprint& chunk);
    /// As memory::launch, for an AIRA_KERNEL_SPLITS. The host should have the footprint's newest copy.
    LaunchResult launch(const LaunchRequest& request, const Footprint& footprint);
    /// Gives its memory back. Without this, the next stream over the same arrays finds it in place.
    void end();

    /// Whether most of what it last carried went straight to or from wired pages, and so took no core.
    [[nodiscard]] bool carriesDirectly() const;

    /// False once its device has failed.
    [[nodiscard]] bool works() const;

private:
    struct State;

    DeviceKind kind_;
    int number_;
    std::uint64_t deviceBytes_ = UINT64_MAX;
    Rings::Layout layout_;
    std::unique_ptr<State> state_;
};

} // namespace aira::memory
