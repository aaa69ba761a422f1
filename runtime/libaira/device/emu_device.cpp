/// The emulated device: the device partition, compiled for the host and run on memory of its own.
///
/// It exists to expose mistakes that a GPU would make only now and then. Memory that was never transferred, or is
/// out of date, holds poison; memory outside the footprint is not there at all; blocks run in a scrambled order.
#include "device/device.hpp"
#include "device/unwatched_copy.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <map>
#include <numeric>
#include <thread>
#include <tuple>
#include <vector>

namespace aira {
namespace {

constexpr std::uint64_t kEmuGranule = std::uint64_t{64} << 10;
constexpr std::uintptr_t kEmuMirrorAddress = 0x3000'0000'0000; // far from anything that Linux places itself
constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

/// A NaN as a float or a double, a wild index as an int, and no address as a pointer.
constexpr std::uint32_t kPoison = 0xfff7a5a5;

void* hostPointer(DeviceAddress address) {
    return reinterpret_cast<void*>(address);
}

void poison(void* memory, std::size_t bytes) {
    std::fill_n(static_cast<std::uint32_t*>(memory), bytes / sizeof kPoison, kPoison);
}

DeviceStatus emuFull() {
    return {DeviceStatus::Code::Full, "the emulated device is out of memory"};
}

/// Maps the same memory over and over. Shared pages can be mapped anew by moving none of them.
bool repeatAlong(std::byte* start, std::size_t bytes, std::size_t memoryBytes) {
    bool done =
        mmap(start, memoryBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == start;
    for (std::size_t at = memoryBytes; done && at < bytes; at += memoryBytes)
        done = mremap(start, 0, std::min(memoryBytes, bytes - at), MREMAP_MAYMOVE | MREMAP_FIXED, start + at) !=
               MAP_FAILED;
    return done;
}

/// Like a copy engine, /proc/self/mem takes no notice of protection.
bool copyBehindProtection(const Transfer& transfer, bool toDevice) {
    const int descriptor = open("/proc/self/mem", O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const auto host = reinterpret_cast<off_t>(transfer.host);
    const ssize_t copied = toDevice ? pread(descriptor, hostPointer(transfer.device), transfer.bytes, host)
                                    : pwrite(descriptor, hostPointer(transfer.device), transfer.bytes, host);
    close(descriptor);
    return copied == static_cast<ssize_t>(transfer.bytes);
}

DeviceStatus copyAll(std::span<const Transfer> transfers, bool toDevice) {
    for (const Transfer& transfer : transfers) {
        void* device = hostPointer(transfer.device);
        if (transfer.alias == nullptr)
            copyUnwatched(toDevice ? device : transfer.host, toDevice ? transfer.host : device, transfer.bytes);
        else if (!copyBehindProtection(transfer, toDevice))
            return {DeviceStatus::Code::Refused, "the emulated device cannot reach wired memory"};
    }
    return {};
}

/// The loader takes a name that it has seen for a library that it has loaded, and descriptors are reused. So each
/// module gets its own spelling of the path. A debugger opens the path too, so it cannot say "self".
std::string uniquePathOf(int descriptor) {
    static std::atomic<unsigned> count = 0;
    std::array<char, 32> process{};
    std::ignore = readlink("/proc/self", process.data(), process.size() - 1);
    std::string path = std::string("/proc/") + process.data() + "/fd/";
    for (unsigned bits = ++count; bits != 0; bits /= 2)
        path += bits % 2 != 0 ? "./" : ".//";
    return path + std::to_string(descriptor);
}

DeviceStatus loadLibrary(const aira_module& module, void*& library) {
    const std::span codes(module.codes, module.code_count);
    const auto found = std::ranges::find(codes, AIRA_CODE_EMU, &aira_code::kind);
    if (found == codes.end())
        return {DeviceStatus::Code::Refused, "the program holds no code for the emulated device"};
    const aira_code& code = *found;
    const int descriptor = memfd_create("aira-emu", MFD_CLOEXEC);
    if (descriptor < 0 || write(descriptor, code.bytes, code.size) != static_cast<ssize_t>(code.size)) {
        DeviceStatus status{DeviceStatus::Code::Refused, std::string("its code cannot be stored: ") + strerror(errno)};
        if (descriptor >= 0)
            close(descriptor);
        return status;
    }
    library = dlopen(uniquePathOf(descriptor).c_str(), RTLD_NOW | RTLD_LOCAL);
    close(descriptor);
    if (library == nullptr)
        return {DeviceStatus::Code::Refused, std::string("its code cannot be loaded: ") + dlerror()};
    return {};
}

class EmuDevice final : public Device {
public:
    explicit EmuDevice(int slowdown) : slowdown_(slowdown) {
        info_.name = "emulated device";
        info_.multiprocessors = 1;
        info_.memoryBytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 2;
    }

    ~EmuDevice() override {
        if (reserved_)
            munmap(hostPointer(mirror_.base), mirror_.mask + 1);
    }

    bool placeMirror() {
        rlimit limit{};
        if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
            // A reservation would count against the limit, so rely on nobody else wanting these addresses.
            mirror_ = {kEmuMirrorAddress, kMirrorBytes - 1, kEmuGranule};
            return true;
        }
        for (std::uint64_t bytes = kMirrorBytes; bytes >= (std::uint64_t{1} << 30) && !reserved_; bytes /= 2) {
            void* base = mmap(hostPointer(kEmuMirrorAddress), bytes, PROT_NONE, kAnonymous, -1, 0);
            mirror_ = {reinterpret_cast<DeviceAddress>(base), bytes - 1, kEmuGranule};
            reserved_ = base != MAP_FAILED;
        }
        return reserved_;
    }

    [[nodiscard]] const DeviceInfo& info() const override { return info_; }
    [[nodiscard]] Mirror mirror() const override { return mirror_; }
    [[nodiscard]] bool survivesFork() const override { return true; }
    [[nodiscard]] bool survivesExit() const override { return true; }

    DeviceStatus back(DeviceAddress address, std::size_t bytes, std::size_t memoryBytes) override {
        void* const start = hostPointer(address);
        const int flags = kAnonymous | (reserved_ ? MAP_FIXED : MAP_FIXED_NOREPLACE);
        if (mmap(start, bytes, memoryBytes < bytes ? PROT_NONE : PROT_READ | PROT_WRITE, flags, -1, 0) != start)
            return emuFull();
        if (memoryBytes < bytes && !repeatAlong(static_cast<std::byte*>(start), bytes, memoryBytes)) {
            std::ignore = unback(address, bytes);
            return emuFull();
        }
        madvise(start, bytes, MADV_HUGEPAGE);
        poison(start, memoryBytes);
        return {};
    }

    DeviceStatus unback(DeviceAddress address, std::size_t bytes) override {
        const bool done =
            reserved_ ? mmap(hostPointer(address), bytes, PROT_NONE, kAnonymous | MAP_FIXED, -1, 0) != MAP_FAILED
                      : munmap(hostPointer(address), bytes) == 0;
        return done ? DeviceStatus{} : emuFull();
    }

    DeviceStatus allocate(std::size_t bytes, DeviceAddress& address) override {
        void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, kAnonymous, -1, 0);
        if (memory == MAP_FAILED)
            return emuFull();
        poison(memory, bytes);
        address = reinterpret_cast<DeviceAddress>(memory);
        return {};
    }

    DeviceStatus release(DeviceAddress address, std::size_t bytes) override {
        munmap(hostPointer(address), bytes);
        return {};
    }

    DeviceStatus resultBlock(std::size_t bytes, ResultBlock& block) override {
        results_.resize(std::max(results_.size(), bytes + sizeof kPoison));
        poison(results_.data(), bytes + sizeof kPoison);
        block = {results_.data(), reinterpret_cast<DeviceAddress>(results_.data())};
        return {};
    }

    bool wire(std::byte* /*alias*/, std::size_t /*bytes*/) override { return true; }
    bool unwire(std::byte* /*alias*/) override { return true; }

    DeviceStatus upload(std::span<const Transfer> transfers) override { return copyAll(transfers, true); }
    DeviceStatus download(std::span<const Transfer> transfers) override { return copyAll(transfers, false); }

    DeviceStatus copy(DeviceAddress to, DeviceAddress from, std::size_t bytes) override {
        std::memcpy(hostPointer(to), hostPointer(from), bytes);
        return {};
    }

    DeviceStatus clear(DeviceAddress address, std::size_t bytes) override {
        std::memset(hostPointer(address), 0, bytes);
        return {};
    }

    void invalidate(DeviceAddress address, std::size_t bytes) override { poison(hostPointer(address), bytes); }

    DeviceStatus load(const aira_module& module, const aira_variant& variant, DeviceEntry& entry) override {
        void*& library = libraries_[&module];
        if (DeviceStatus status = library == nullptr ? loadLibrary(module, library) : DeviceStatus(); !status.ok())
            return status;
        // Few enough blocks that large loops make them stride, and a prime so that strides line up with nothing.
        entry = {dlsym(library, variant.entry), {{1, 61}}};
        if (entry.handle == nullptr)
            return {DeviceStatus::Code::Refused, std::string("its code has no entry ") + variant.entry};
        return {};
    }

    void unload(const aira_module& module) override {
        // The library stays: this is called from inside dlclose, or at exit.
        libraries_.erase(&module);
    }

    DeviceStatus launch(const DeviceEntry& entry, std::uint64_t blocks, std::uint32_t /*blockThreads*/,
                        std::span<const std::byte> parameters, double* seconds) override {
        if (slowdown_ == 0)
            return {DeviceStatus::Code::Lost, "the emulated device was told to fail"};
        parameters_.assign(parameters.begin(), parameters.end());
        const auto start = std::chrono::steady_clock::now();
        if (sigsetjmp(recovery_, 1) != 0)
            return {DeviceStatus::Code::BadAddress, "a kernel touched memory that is not on the emulated device"};
        running_ = true;
        runBlocks(reinterpret_cast<HostEntry>(entry.handle), blocks);
        running_ = false;
        std::this_thread::sleep_for((std::chrono::steady_clock::now() - start) * (slowdown_ - 1));
        if (seconds != nullptr)
            *seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        return {};
    }

    DeviceStatus wait() override { return {}; }

    int host(const std::function<int(void*)>& guest) override { return guest(nullptr); }
    void setPatient(bool /*patient*/) override {}

    void claimFault() override {
        if (running_.exchange(false))
            siglongjmp(recovery_, 1);
    }

private:
    /// Starts with the last block and steps by about the golden ratio, which visits each once and few in order.
    void runBlocks(HostEntry entry, std::uint64_t blocks) const {
        std::uint64_t step = blocks * 5 / 8 + 1;
        while (std::gcd(step, blocks) != 1)
            ++step;
        for (std::uint64_t i = 0, block = blocks - 1; i < blocks; ++i, block = (block + step) % blocks)
            entry(parameters_.data(), block);
    }

    int slowdown_;
    DeviceInfo info_;
    Mirror mirror_;
    bool reserved_ = false;
    std::vector<std::byte> results_;
    std::vector<std::byte> parameters_;
    std::map<const aira_module*, void*> libraries_;
    std::atomic<bool> running_ = false;
    sigjmp_buf recovery_{};
};

} // namespace

HostEntry loadHostEntry(const aira_module& module, const aira_variant& variant) {
    void* library = nullptr;
    return loadLibrary(module, library).ok() ? reinterpret_cast<HostEntry>(dlsym(library, variant.entry)) : nullptr;
}

OpenedDevice openEmuDevice(int slowdown) {
    auto device = std::make_unique<EmuDevice>(slowdown);
    if (!device->placeMirror())
        return {nullptr, "the address space has no room for the emulated device"};
    return {std::move(device), {}};
}

} // namespace aira
