/// The one interface behind which every processor with a memory of its own hides.
#pragma once

#include <aira/image.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace aira {

enum class DeviceKind : std::uint8_t { Cuda, Emu };

struct DeviceInfo {
    std::string name; ///< "NVIDIA H200"
    std::string uuid; ///< "GPU-…", as nvidia-smi prints it; empty for the emulated device
    int ordinal = 0;  ///< among
    int siblings = 1; ///< the devices of its kind that the process can see
    int architecture = 0;
    int multiprocessors = 0;
    std::uint64_t memoryBytes = 0;
};

/// The outcome of a call to a device. The message is a clause for the user to read.
struct [[nodiscard]] DeviceStatus {
    enum class Code : std::uint8_t {
        Ok,
        Full,       ///< out of memory; nothing happened
        Refused,    ///< nothing happened, and the device still works
        BadAddress, ///< a kernel touched memory that is not there; the device's data is gone
        Lost        ///< the device's data is gone for another reason
    };

    Code code = Code::Ok;
    std::string message{};

    [[nodiscard]] bool ok() const { return code == Code::Ok; }
    [[nodiscard]] bool fatal() const { return code == Code::BadAddress || code == Code::Lost; }
};

using DeviceAddress = std::uint64_t;

/// The size of the mirror that devices try for. Linux puts executables, stacks and mappings where this leaves room
/// for the heap to fold onto none of them.
constexpr std::uint64_t kMirrorBytes = std::uint64_t{1} << 45;

/// The range of device addresses that shadows the host's address space; see image.h.
struct Mirror {
    DeviceAddress base = 0;
    std::uint64_t mask = 0;
    std::uint64_t granule = 0; ///< the unit in which it is backed with memory

    [[nodiscard]] DeviceAddress translate(std::uintptr_t host) const { return base + (host & mask); }
};

/// Bytes to copy between host and device, in either direction.
struct Transfer {
    std::byte* host = nullptr;
    DeviceAddress device = 0;
    std::size_t bytes = 0;
    std::byte* alias = nullptr; ///< where `host`'s pages lay when they were wired, if they are to be reached so
};

struct BlockSize {
    std::uint32_t threads = 1;
    std::uint64_t resident = 1; ///< how many such blocks the device runs at once
};

/// A kernel entry, ready to launch.
struct DeviceEntry {
    void* handle = nullptr;
    std::vector<BlockSize> sizes{}; ///< largest first
};

/// Memory that kernels write and the host reads in place.
struct ResultBlock {
    std::byte* host = nullptr;
    DeviceAddress device = 0;
};

/// Work takes effect in the order in which it is asked for. One thread calls at a time, but it can be any thread.
class Device {
public:
    Device() = default;
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device() = default;

    [[nodiscard]] virtual const DeviceInfo& info() const = 0;
    [[nodiscard]] virtual Mirror mirror() const = 0;
    [[nodiscard]] virtual bool survivesFork() const = 0;
    /// False if opening it registers an exit handler that shuts it down.
    [[nodiscard]] virtual bool survivesExit() const = 0;

    /// Puts `memoryBytes` behind whole granules of the mirror; if that is less than `bytes`, over and over. `unback`
    /// takes the same range, and waits for earlier work.
    virtual DeviceStatus back(DeviceAddress address, std::size_t bytes, std::size_t memoryBytes) = 0;
    virtual DeviceStatus unback(DeviceAddress address, std::size_t bytes) = 0;

    /// Memory outside the mirror. `release` waits for earlier work.
    virtual DeviceStatus allocate(std::size_t bytes, DeviceAddress& address) = 0;
    virtual DeviceStatus release(DeviceAddress address, std::size_t bytes) = 0;

    /// A block of at least `bytes`, good until the next call.
    virtual DeviceStatus resultBlock(std::size_t bytes, ResultBlock& block) = 0;

    /// Locks whole pages, so that transfers reach them directly, even after they have moved or been closed. False if it
    /// cannot, and then nothing is lost. Any thread may `unwire` at any time.
    virtual bool wire(std::byte* alias, std::size_t bytes) = 0;
    virtual bool unwire(std::byte* alias) = 0;

    /// Returns once the host's bytes have been read. In one call, all transfers have an alias or none has.
    virtual DeviceStatus upload(std::span<const Transfer> transfers) = 0;
    /// The same, but the host's bytes must stay as they are until `finishUploads`.
    virtual DeviceStatus startUpload(std::span<const Transfer> transfers) { return upload(transfers); }
    virtual void finishUploads() {}
    /// Returns once the host's bytes have been written.
    virtual DeviceStatus download(std::span<const Transfer> transfers) = 0;
    virtual DeviceStatus copy(DeviceAddress to, DeviceAddress from, std::size_t bytes) = 0;
    virtual DeviceStatus clear(DeviceAddress address, std::size_t bytes) = 0;

    /// Says that these backed bytes are out of date, and that no correct kernel will read them.
    virtual void invalidate(DeviceAddress address, std::size_t bytes) = 0;

    /// Finds a variant's entry, loading its module on first use.
    virtual DeviceStatus load(const aira_module& module, const aira_variant& variant, DeviceEntry& entry) = 0;
    virtual void unload(const aira_module& module) = 0;

    /// Starts a kernel. With `seconds`, also waits for it and says how long it ran.
    virtual DeviceStatus launch(const DeviceEntry& entry, std::uint64_t blocks, std::uint32_t blockThreads,
                                std::span<const std::byte> parameters, double* seconds) = 0;
    virtual DeviceStatus wait() = 0;
    /// Calls code of another's, which starts work of its own in the stream that it is given. Any thread may do so at
    /// any time, if that work touches none of the device's data.
    virtual int host(const std::function<int(void* stream)>& guest) = 0;
    /// Whether timed launches and long wired copies sleep while they wait. That leaves a core to others, and returns a
    /// little later.
    virtual void setPatient(bool patient) = 0;

    /// Called for a segmentation fault inside one of the calls above. Does not return if a kernel caused it.
    virtual void claimFault() = 0;
};

/// A device, or why there is none.
struct OpenedDevice {
    std::unique_ptr<Device> device;
    std::string problem;
};

struct CudaOptions {
    std::string uuid; ///< the first GPU stands in for one that is not there
    int ordinal = -1; ///< in place of the UUID
    /// Told of one of the driver's functions before any is called, unless the program has loaded the driver itself.
    void (*onLoaded)(const void* function) = nullptr;
    /// Asked halfway.
    bool (*stillWanted)() = nullptr;
};

/// Takes some hundred milliseconds.
OpenedDevice openCudaDevice(const CudaOptions& options);
/// Its kernels take `slowdown` times as long as they must. With 0, it is lost at its first.
OpenedDevice openEmuDevice(int slowdown = 1);

/// An entry of the emulated device, to call with host addresses; null if it cannot be loaded.
using HostEntry = void (*)(const void* parameters, std::uint64_t block);
HostEntry loadHostEntry(const aira_module& module, const aira_variant& variant);

} // namespace aira
