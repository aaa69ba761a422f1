/// The open device, and the account of what crosses to it.
#pragma once

#include "device/fuser.hpp"
#include "memory/memory.hpp"
#include "memory/range.hpp"

namespace aira::memory {

/// Where `host` lies in the mirror, from its base. It can run past the end.
inline Range folded(Range host, const Mirror& mirror) {
    return Range::clamped(host.begin & mirror.mask, host.size());
}

struct Link {
    std::unique_ptr<Device> device;
    Fuser* fuser = nullptr; ///< `device`, where that is one
    Mirror mirror;
    Options options;
    std::uint64_t bytesToDevice = 0;
    std::uint64_t bytesToHost = 0;
    Address faultingInstruction = 0; ///< while a fault is served
    bool ranBackwards = false;       ///< the last launch did

    /// Between the mirror of `range` and the bytes at `host`, which need not be the range itself.
    [[nodiscard]] Transfer transfer(Range range, std::byte* host) const {
        return {host, mirror.translate(range.begin), range.size()};
    }

    /// Between ranges and their mirrors.
    [[nodiscard]] std::vector<Transfer> transfers(const Ranges& ranges) const;

    DeviceStatus upload(std::span<const Transfer> transfers);
    DeviceStatus startUpload(std::span<const Transfer> transfers);
    DeviceStatus download(std::span<const Transfer> transfers, CopyCause cause, ObjectId object = 0);
};

/// For when the device has failed while it held the only copy of some data. A kernel's bad pointer ends the program
/// with the signal that it would have had on the CPU.
[[noreturn]] void stopProgram(const DeviceStatus& status);

} // namespace aira::memory
