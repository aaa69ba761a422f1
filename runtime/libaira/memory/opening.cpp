/// Opens the device, and sees that it lasts as long as the program's data is needed.
#include "device/helper_thread.hpp"
#include "memory/foreign.hpp"
#include "memory/manager.hpp"

#include <cstdlib>

namespace aira::memory {
namespace {

/// Held for the whole of an opening, which the memory lock must not be.
constinit std::mutex openingMutex;

bool isSettled(DeviceState state) {
    return state == DeviceState::Ready || state == DeviceState::Absent;
}

/// A driver must not be torn down while it starts, and a kernel that fails must not go unnoticed.
void settleAtExit() {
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
    const std::string uuid = Locked()->link.options.deviceUuid;
    callerState.openingDevice = true;
    OpenedDevice opened = kind == DeviceKind::Cuda ? openCudaDevice(uuid) : openEmuDevice();
    callerState.openingDevice = false;
    if (opened.device && !opened.device->survivesExit() && !flags.driverOutlivesExit)
        std::atexit(evacuateAtExit);

    const Locked manager;
    if (!opened.device)
        return manager->loseDevice({DeviceStatus::Code::Lost, opened.problem});
    if (faultsAreObserved())
        manager->forbidProtection();
    manager->link.mirror = opened.device->mirror();
    manager->link.device = std::move(opened.device);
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

DeviceState deviceState() {
    return flags.deviceState;
}

std::string deviceProblem() {
    return Locked()->deviceProblem;
}

DeviceInfo deviceInfo() {
    const Locked manager;
    return manager->link.device ? manager->link.device->info() : DeviceInfo{};
}

} // namespace aira::memory
