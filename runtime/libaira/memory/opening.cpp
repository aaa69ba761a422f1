/// Opens the device, and sees that it lasts as long as the program's data is needed.
#include "device/heir.hpp"
#include "device/helper_thread.hpp"
#include "memory/foreign.hpp"
#include "memory/manager.hpp"
#include "memory/redirect.hpp"

#include <unistd.h>

#include <cstdlib>

namespace aira::memory {
namespace {

/// Held for the whole of an opening, which the memory lock must not be.
constinit std::mutex openingMutex;
constinit std::atomic<bool> exiting{false};
constinit std::atomic<pid_t> driversOwner{0}; ///< not a child of a fork
constinit std::atomic<double> openingSeconds{0};

/// Setting up and tearing down its eight default queues is half of what a context costs, and libaira needs one. The
/// program's own environment stays as it is.
char* getenvForDriver(const char* name) {
    static constinit std::array one{'1', '\0'};
    char* value = std::getenv(name);
    return value == nullptr && std::string_view(name) == "CUDA_DEVICE_MAX_CONNECTIONS" ? one.data() : value;
}

void prepareDriver(const void* function) {
    driversOwner = getpid();
    redirectImports(
        [](std::string_view name) { return name == "getenv" ? reinterpret_cast<void*>(getenvForDriver) : nullptr; },
        function);
}

bool isSettled(DeviceState state) {
    return state == DeviceState::Ready || state == DeviceState::Absent;
}

/// A driver must not be torn down while it starts, and a kernel that fails must not go unnoticed.
void settleAtExit() {
    exiting = true;
    if (flags.deviceState == DeviceState::Opening) {
        const std::lock_guard opening(openingMutex);
        const Locked manager;
        if (flags.deviceState == DeviceState::Opening)
            manager->loseDevice({DeviceStatus::Code::Lost, "the program is ending"});
    }
    finishLaunches();
}

/// Runs just before the driver's own exit handler. The program's earlier handlers and its destructors come later.
void evacuateAtExit() {
    const Locked manager;
    if (flags.deviceState != DeviceState::Ready)
        return;
    manager->finishLaunches();
    manager->residency.reclaim(kEverywhere, CopyCause::Eviction);
    manager->loseDevice({DeviceStatus::Code::Lost, "the program is ending"});
}

/// True for the one caller that finds the device closed.
bool beginOpening() {
    DeviceState expected = DeviceState::Closed;
    if (!flags.deviceState.compare_exchange_strong(expected, DeviceState::Opening))
        return false;
    std::atexit(settleAtExit);
    return true;
}

void finishOpening(DeviceKind kind) {
    const std::lock_guard opening(openingMutex);
    if (isSettled(flags.deviceState))
        return;
    const InsideRuntime inside;
    const Options wishes = Locked()->link.options;
    const CudaOptions options{wishes.deviceUuid, -1, prepareDriver, [] { return !exiting; }};
    const double start = now();
    wishes.onStarting(kind == DeviceKind::Cuda);
    callerState.openingDevice = true;
    OpenedDevice opened = kind == DeviceKind::Cuda ? openCudaDevice(options) : openEmuDevice();
    callerState.openingDevice = false;
    wishes.onStarting(false);
    if (opened.device && !opened.device->survivesExit() && !flags.driverOutlivesExit)
        std::atexit(evacuateAtExit);

    const Locked manager;
    if (!opened.device)
        return manager->loseDevice({DeviceStatus::Code::Lost, opened.problem});
    if (faultsAreObserved())
        manager->forbidProtection();
    openingSeconds = now() - start;
    manager->link.mirror = opened.device->mirror();
    auto fuser = std::make_unique<Fuser>(std::move(opened.device), kind == DeviceKind::Cuda, wishes.onFusion);
    manager->link.fuser = fuser.get();
    manager->link.device = std::move(fuser);
    flags.deviceState = DeviceState::Ready;
}

} // namespace

DeviceState openDevice(DeviceKind kind) {
    if (!isSettled(flags.deviceState)) {
        beginOpening();
        finishOpening(kind);
    }
    return flags.deviceState;
}

void openDeviceInBackground(DeviceKind kind) {
    if (!beginOpening())
        return;
    if (std::thread thread = startHelperThread([kind] { finishOpening(kind); }); thread.joinable())
        thread.detach();
    else
        finishOpening(kind);
}

void leaveDevice() {
    if (driversOwner != getpid() || heldManager() != nullptr)
        return;
    const Locked manager;
    // The next program may need the memory at once.
    const Device* device = manager->link.device.get();
    if (manager->link.options.quickExit &&
        (device == nullptr || manager->backing.used() < device->info().memoryBytes / 4))
        leaveDriverToHeir();
}

DeviceState deviceState() {
    return flags.deviceState;
}

double secondsToOpenGpu() {
    return driversOwner == getpid() ? openingSeconds.load() : 0;
}

std::string deviceProblem() {
    return Locked()->deviceProblem;
}

DeviceInfo deviceInfo() {
    const Locked manager;
    return manager->link.device ? manager->link.device->info() : DeviceInfo{};
}

} // namespace aira::memory
