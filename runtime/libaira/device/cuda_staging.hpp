/// Copies between ordinary memory and a GPU through pinned buffers.
///
/// The driver's own staging uses one thread and reaches a seventh of what the bus carries. Wiring the program's
/// memory instead costs three times as long as the copy that it speeds up, and most data crosses only once. So large
/// transfers are cut into loads, and several threads each fill one buffer while the GPU drains their other one.
#pragma once

#include "device/cuda_driver.hpp"

#include <atomic>
#include <vector>

namespace aira::cuda {

class Staging {
public:
    /// With the context current, as it must be for the other calls too.
    DeviceStatus open(const Driver& driver, Handle context, Handle stream);

    DeviceStatus upload(std::span<const Transfer> transfers);
    DeviceStatus download(std::span<const Transfer> transfers);

private:
    static constexpr std::size_t kBufferBytes = std::size_t{2} << 20;
    static constexpr std::size_t kMaxLanes = 8;

    /// What fits in one buffer.
    using Load = std::vector<Transfer>;

    struct Buffer {
        std::byte* bytes = nullptr;
        Handle idle = nullptr; ///< an event that follows the last copy to use the buffer
    };
    /// One thread's buffers.
    using Lane = std::array<Buffer, 2>;

    Result openLane(Lane& lane);
    Result enqueue(std::span<const Transfer> transfers, std::byte* buffer, bool toDevice) const;
    Result inBulk(std::span<const Transfer> transfers, std::size_t total, bool toDevice);
    Result uploadLoads(const Lane& lane, const std::vector<Load>& loads, std::atomic<std::size_t>& next) const;
    Result downloadLoads(const Lane& lane, const std::vector<Load>& loads, std::atomic<std::size_t>& next) const;

    const Driver* driver_ = nullptr;
    Handle context_ = nullptr;
    Handle stream_ = nullptr;
    std::vector<Lane> lanes_;

    /// Small transfers take the next bytes of a ring, so that an upload need not wait for the kernel before it.
    std::byte* ring_ = nullptr;
    std::size_t ringUsed_ = 0;
};

} // namespace aira::cuda
