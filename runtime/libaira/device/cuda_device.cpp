/// An NVIDIA GPU. All work goes through one stream of the primary context, which keeps it in order.
#include "device/cuda_convoy.hpp"
#include "device/cuda_driver.hpp"
#include "device/cuda_modules.hpp"
#include "device/cuda_staging.hpp"
#include "device/device.hpp"
#include "device/short_slices.hpp"
#include "protocol/gpu_uuid.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>

namespace aira {
namespace cuda {
namespace {

double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class CudaDevice final : public Device {
public:
    DeviceStatus open(const CudaOptions& options) {
        DeviceStatus status = driver_.load();
        if (status.ok() && !driver_.wasLoaded && options.onLoaded != nullptr)
            options.onLoaded(reinterpret_cast<const void*>(driver_.init));
        if (status.ok())
            status = driver_.check(driver_.init(0), "starting the driver");
        if (status.ok())
            status = choose(options.uuid, options.ordinal);
        if (status.ok() && options.stillWanted != nullptr && !options.stillWanted())
            status = {DeviceStatus::Code::Refused, "it is no longer wanted"};
        if (status.ok())
            status = driver_.check(driver_.contextRetain(&context_, location_.device), "creating a context");
        if (!status.ok())
            return status;

        const CurrentContext current(driver_, context_);
        Result result = driver_.streamCreate(&stream_, kStreamNonBlocking);
        for (Handle* event : {&started_, &finished_, &finishedPatiently_}) {
            if (result == kSuccess)
                result =
                    driver_.eventCreate(event, event == &finishedPatiently_ ? kEventBlocking | kEventWithoutTiming : 0);
        }
        if (result == kSuccess)
            result = driver_.eventCreate(&uploaded_, kEventWithoutTiming);
        status = driver_.check(result, "creating a stream");
        if (status.ok())
            status = reserveMirror();
        return status.ok() ? staging_.open(driver_, context_, stream_) : status;
    }

    [[nodiscard]] const DeviceInfo& info() const override { return info_; }
    [[nodiscard]] Mirror mirror() const override { return mirror_; }
    [[nodiscard]] bool survivesFork() const override { return false; }
    [[nodiscard]] bool survivesExit() const override { return false; }

    DeviceStatus back(DeviceAddress address, std::size_t bytes, std::size_t memoryBytes) override {
        const CurrentContext current(driver_, context_);
        const AllocationProperties properties{.location = location_};
        const AccessDescription access{.location = location_};
        // The driver maps only whole allocations, so what the last turn needs is one of its own.
        std::vector<std::pair<std::uint64_t, std::size_t>> pieces;
        Result result = kSuccess;
        for (const std::size_t size : {bytes % memoryBytes, memoryBytes - bytes % memoryBytes}) {
            std::uint64_t memory = 0;
            if (size > 0 && result == kSuccess &&
                (result = driver_.memoryCreate(&memory, size, &properties, 0)) == kSuccess)
                pieces.emplace_back(memory, size);
        }
        std::size_t mapped = 0;
        for (std::size_t next = 0; result == kSuccess && mapped < bytes; ++next) {
            const auto [memory, size] = pieces[next % pieces.size()];
            if ((result = driver_.memoryMap(address + mapped, size, 0, memory, 0)) == kSuccess)
                mapped += size;
        }
        if (result == kSuccess)
            result = driver_.memorySetAccess(address, bytes, &access, 1);
        if (result != kSuccess && mapped > 0)
            driver_.memoryUnmap(address, mapped);
        for (const auto& [memory, size] : pieces)
            driver_.memoryRelease(memory); // the mappings keep it alive
        return driver_.check(result, "mapping memory");
    }

    DeviceStatus unback(DeviceAddress address, std::size_t bytes) override {
        return afterWaiting("unmapping memory", [&] { return driver_.memoryUnmap(address, bytes); });
    }

    DeviceStatus allocate(std::size_t bytes, DeviceAddress& address) override {
        const CurrentContext current(driver_, context_);
        return driver_.check(driver_.allocate(&address, bytes), "allocating memory");
    }

    DeviceStatus release(DeviceAddress address, std::size_t /*bytes*/) override {
        return afterWaiting("freeing memory", [&] { return driver_.release(address); });
    }

    DeviceStatus resultBlock(std::size_t bytes, ResultBlock& block) override {
        if (bytes > resultBytes_) {
            const CurrentContext current(driver_, context_);
            const std::size_t capacity = std::max<std::size_t>(2 * bytes, 4096);
            void* host = nullptr;
            DeviceAddress device = 0;
            Result result = driver_.hostAllocate(&host, capacity, kHostMemoryMapped);
            if (result != kSuccess || (result = driver_.hostDeviceAddress(&device, host, 0)) != kSuccess)
                return driver_.check(result, "pinning memory");
            if (results_.host != nullptr)
                driver_.hostRelease(results_.host);
            results_ = {static_cast<std::byte*>(host), device};
            resultBytes_ = capacity;
        }
        block = results_;
        return {};
    }

    bool wire(std::byte* alias, std::size_t bytes) override {
        const CurrentContext current(driver_, context_);
        return driver_.hostRegister(alias, bytes, kHostMemoryPortable) == kSuccess;
    }

    bool unwire(std::byte* alias) override {
        finishUploads();
        const CurrentContext current(driver_, context_);
        return driver_.hostUnregister(alias) == kSuccess;
    }

    DeviceStatus upload(std::span<const Transfer> transfers) override {
        return inOrder(
            [&] { return areWired(transfers) ? copyDirectly(transfers, true) : staging_.upload(transfers); });
    }

    /// A short copy overlaps with the work of launching. A long one is waited for, so that its time is seen.
    DeviceStatus startUpload(std::span<const Transfer> transfers) override {
        constexpr std::size_t kShort = 1 << 20;
        if (transfers.size() != 1 || !areWired(transfers) || transfers.front().bytes > kShort)
            return upload(transfers);
        return inOrder([&] {
            const Transfer& transfer = transfers.front();
            const Result result = driver_.copyToDevice(transfer.device, transfer.alias, transfer.bytes, stream_);
            if (result == kSuccess && driver_.eventRecord(uploaded_, stream_) != kSuccess)
                return wait();
            uploading_ = true;
            return driver_.check(result, "copying to the GPU");
        });
    }

    void finishUploads() override {
        if (!uploading_)
            return;
        const CurrentContext current(driver_, context_);
        driver_.eventWait(uploaded_); // An error sticks to the context, so the next call reports it.
        uploading_ = false;
    }

    DeviceStatus download(std::span<const Transfer> transfers) override {
        return inOrder(
            [&] { return areWired(transfers) ? copyDirectly(transfers, false) : staging_.download(transfers); });
    }

    DeviceStatus copy(DeviceAddress to, DeviceAddress from, std::size_t bytes) override {
        return inOrder(
            [&] { return driver_.check(driver_.copyOnDevice(to, from, bytes, stream_), "copying on the GPU"); });
    }

    DeviceStatus clear(DeviceAddress address, std::size_t bytes) override {
        return inOrder(
            [&] { return driver_.check(driver_.setBytes(address, 0, bytes, stream_), "clearing on the GPU"); });
    }

    void invalidate(DeviceAddress /*address*/, std::size_t /*bytes*/) override {}

    DeviceStatus load(const aira_module& module, const aira_variant& variant, DeviceEntry& entry) override {
        const CurrentContext current(driver_, context_);
        if (DeviceStatus status = modules_.findFunction(module, variant.entry, info_.architecture, entry.handle);
            !status.ok())
            return status;

        constexpr int kWarp = 32;
        Result result = kSuccess;
        for (int threads = variant.block_threads, blocks = 0; result == kSuccess && threads >= kWarp; threads /= 2) {
            result = driver_.occupancy(&blocks, entry.handle, threads, 0);
            entry.sizes.push_back({static_cast<std::uint32_t>(threads),
                                   static_cast<std::uint64_t>(std::max(1, blocks)) * info_.multiprocessors});
        }
        return driver_.check(result, "looking up a kernel");
    }

    void unload(const aira_module& module) override {
        if (!modules_.isLoaded(module))
            return;
        // An error here sticks to the context, so the next call reports it.
        std::ignore = afterWaiting("unloading code", [&] {
            convoy_.forgetFunctions();
            return modules_.unload(module);
        });
    }

    DeviceStatus launch(const DeviceEntry& entry, std::uint64_t blocks, std::uint32_t blockThreads,
                        std::span<const std::byte> parameters, double* seconds) override {
        const Convoy::Grid grid{entry.handle, static_cast<unsigned>(blocks), blockThreads};
        if (seconds != nullptr)
            return inOrder([&] {
                return patient_ ? launchPatiently(grid, parameters, *seconds) : launchTimed(grid, parameters, *seconds);
            });
        const CurrentContext current(driver_, context_);
        return convoy_.launch(grid, parameters, now());
    }

    DeviceStatus wait() override {
        DeviceStatus status = inOrder([&] { return driver_.check(driver_.streamWait(stream_), "running a kernel"); });
        uploading_ = false;
        if (!status.ok() && !status.fatal())
            status.code = DeviceStatus::Code::Lost; // whatever the error, something may have run
        return status;
    }

    int host(const std::function<int(void*)>& guest) override {
        const CurrentContext current(driver_, context_);
        return convoy_.release().ok() ? guest(stream_) : 1;
    }

    void setPatient(bool patient) override { patient_ = patient; }
    void claimFault() override {}

private:
    /// Takes the GPU with this UUID if the process can see it, else the first.
    DeviceStatus choose(const std::string& wanted, int wantedOrdinal) {
        int count = 0;
        if (driver_.deviceCount(&count) != kSuccess || count == 0)
            return {DeviceStatus::Code::Refused, "the CUDA driver found no GPU"};
        if (wantedOrdinal >= count)
            return {DeviceStatus::Code::Refused, "there is no GPU " + std::to_string(wantedOrdinal)};
        info_.siblings = count;
        for (int ordinal = 0; ordinal < count; ++ordinal) {
            int device = 0;
            Uuid uuid{};
            Result result = driver_.deviceGet(&device, ordinal);
            if (result != kSuccess || (result = driver_.deviceUuid(&uuid, device)) != kSuccess)
                return driver_.check(result, "listing GPUs");
            if (ordinal == 0 || ordinal == wantedOrdinal || protocol::formatUuid(uuid) == wanted) {
                info_.ordinal = ordinal;
                location_.device = device;
                info_.uuid = protocol::formatUuid(uuid);
            }
        }
        std::array<char, 256> name{};
        Result result = driver_.deviceName(name.data(), name.size() - 1, location_.device);
        if (result != kSuccess || (result = driver_.deviceMemory(&info_.memoryBytes, location_.device)) != kSuccess)
            return driver_.check(result, "describing the GPU");
        info_.name = name.data();
        info_.architecture = attribute(kAttributeMajor) * 10 + attribute(kAttributeMinor);
        info_.multiprocessors = std::max(1, attribute(kAttributeMultiprocessors));
        if (attribute(kAttributeVirtualMemory) == 0)
            return {DeviceStatus::Code::Refused, "the " + info_.name + " cannot manage virtual memory"};
        return {};
    }

    /// Zero if the driver does not know it.
    [[nodiscard]] int attribute(int which) const {
        int value = 0;
        return driver_.deviceAttribute(&value, which, location_.device) == kSuccess ? value : 0;
    }

    DeviceStatus reserveMirror() {
        const AllocationProperties properties{.location = location_};
        Result result = driver_.granularity(&mirror_.granule, &properties, 0);
        if (result != kSuccess)
            return driver_.check(result, "reserving addresses");
        for (std::uint64_t bytes = kMirrorBytes; bytes >= (std::uint64_t{1} << 30); bytes /= 2) {
            mirror_.mask = bytes - 1;
            if ((result = driver_.addressReserve(&mirror_.base, bytes, 0, 0, 0)) == kSuccess)
                break;
        }
        return driver_.check(result, "reserving addresses");
    }

    static bool areWired(std::span<const Transfer> transfers) {
        return !transfers.empty() && transfers.front().alias != nullptr;
    }

    DeviceStatus copyDirectly(std::span<const Transfer> transfers, bool toDevice) {
        constexpr std::size_t kWorthSleeping = 4 << 20;
        Result result = kSuccess;
        std::size_t total = 0;
        for (const Transfer& transfer : transfers) {
            total += transfer.bytes;
            if (result == kSuccess)
                result = toDevice ? driver_.copyToDevice(transfer.device, transfer.alias, transfer.bytes, stream_)
                                  : driver_.copyToHost(transfer.alias, transfer.device, transfer.bytes, stream_);
        }
        if (patient_ && total >= kWorthSleeping && driver_.eventRecord(finishedPatiently_, stream_) == kSuccess)
            driver_.eventWait(finishedPatiently_);
        const Result waited = driver_.streamWait(stream_);
        return driver_.check(result != kSuccess ? result : waited,
                             toDevice ? "copying to the GPU" : "copying from the GPU");
    }

    DeviceStatus launchTimed(Convoy::Grid grid, std::span<const std::byte> parameters, double& seconds) {
        Result result = driver_.eventRecord(started_, stream_);
        if (result != kSuccess || (result = convoy_.startAlone(grid, parameters)) != kSuccess)
            return driver_.check(result, "starting a kernel");
        float milliseconds = 0;
        if (driver_.eventRecord(finished_, stream_) == kSuccess && driver_.eventWait(finished_) == kSuccess)
            driver_.eventMilliseconds(&milliseconds, started_, finished_);
        seconds = milliseconds * 1e-3;
        convoy_.timed(grid.function, seconds);
        return wait();
    }

    /// By the host's clock. An event before the kernel would queue behind another stream's long copy, and hold it up.
    DeviceStatus launchPatiently(Convoy::Grid grid, std::span<const std::byte> parameters, double& seconds) {
        if (DeviceStatus status = wait(); !status.ok())
            return status;
        const double start = now();
        if (const Result result = convoy_.startAlone(grid, parameters); result != kSuccess)
            return driver_.check(result, "starting a kernel");
        if (driver_.eventRecord(finishedPatiently_, stream_) == kSuccess)
            driver_.eventWait(finishedPatiently_);
        seconds = now() - start;
        return wait();
    }

    /// Whatever uses the stream comes after the kernels that are being held.
    template <class Call>
    DeviceStatus inOrder(Call call) {
        const CurrentContext current(driver_, context_);
        DeviceStatus status = convoy_.release();
        return status.ok() ? call() : status;
    }

    template <class Call>
    DeviceStatus afterWaiting(const char* doing, Call call) {
        if (DeviceStatus status = wait(); !status.ok())
            return status;
        const CurrentContext current(driver_, context_);
        return driver_.check(call(), doing);
    }

    Driver driver_;
    Location location_;
    DeviceInfo info_;
    Mirror mirror_;
    Handle context_ = nullptr;
    Handle stream_ = nullptr;
    Handle started_ = nullptr;
    Handle finished_ = nullptr;
    Handle finishedPatiently_ = nullptr;
    Handle uploaded_ = nullptr;
    std::atomic<bool> uploading_ = false;
    bool patient_ = false;
    Convoy convoy_{driver_, stream_};
    Staging staging_;
    ResultBlock results_;
    std::size_t resultBytes_ = 0;
    Modules modules_{driver_};
};

} // namespace
} // namespace cuda

OpenedDevice openCudaDevice(const CudaOptions& options) {
    const ShortSlices prompt;
    auto device = std::make_unique<cuda::CudaDevice>();
    if (DeviceStatus status = device->open(options); !status.ok())
        return {nullptr, std::move(status.message)};
    return {std::move(device), {}};
}

} // namespace aira
