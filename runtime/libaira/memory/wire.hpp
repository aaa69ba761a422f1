/// Pages of the program's that the device's copy engine can reach as they are, whatever their protection.
///
/// The driver knows them by an *alias*: they are moved to spare addresses, locked there, and moved back. Were it told
/// their own addresses, it would also go behind their protection for the program's own calls to CUDA.
#pragma once

#include "device/device.hpp"
#include "memory/closed_pages.hpp"

#include <memory>

namespace aira::memory {

/// It must end before anything gives these addresses other pages. Any thread may end it.
class Wire {
public:
    /// `pages` must be closed, and stay so. Null if they cannot be wired.
    static std::shared_ptr<const Wire> make(Device& device, Range pages);

    /// Before Linux 5.19, a write to a locked page that has been read-only can replace it with a copy.
    static bool systemAllows();

    /// Tries a wire on pages of its own, with `kLeastUpload` bytes of the device's memory at `room`.
    static bool works(Device& device, DeviceAddress room);

    /// The driver may read less than this with the processor, which would not find it at the alias.
    static constexpr std::size_t kLeastUpload = 128 * kKiB;

    Wire(Device& device, Range pages) : device_(device), pages_(pages), siding_(pages) {}
    Wire(const Wire&) = delete;
    Wire& operator=(const Wire&) = delete;
    ~Wire();

    [[nodiscard]] Range pages() const { return pages_; }
    [[nodiscard]] std::byte* aliasOf(Address address) const { return siding_.begin() + (address - pages_.begin); }

private:
    bool moveAside(Range part, std::vector<Range>& moved) const;
    void moveBack(Range part) const;

    Device& device_;
    Range pages_;
    Siding siding_;
    bool locked_ = false;
};

} // namespace aira::memory
