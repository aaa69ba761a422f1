#include "memory/manager.hpp"

#include "memory/heap/heap.hpp"
#include "memory/pins.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <cerrno>
#include <utility>

namespace aira::memory {
namespace {

AIRA_THREAD_LOCAL Manager* managerHeld = nullptr;

/// The lock, from before a fork until after it. Only its holder touches this.
Locked* lockedForFork = nullptr;

void beforeFork() {
    auto* locked = new Locked;
    lockedForFork = locked;
    // The child cannot reach the device, so it must inherit everything. The parent keeps its device copies.
    (*locked)->finishLaunches();
    (*locked)->residency.fetch(kEverywhere, CopyCause::Eviction);
    (*locked)->residency.wiring().unwire(kEverywhere); // or Linux would copy them for the child at once
    heap::lockEverything();
}

void afterFork() {
    heap::unlockEverything();
    delete std::exchange(lockedForFork, nullptr);
}

void afterForkInChild() {
    Manager& manager = **lockedForFork;
    Pins::dropAll();
    const DeviceState state = flags.deviceState;
    if (state == DeviceState::Opening || (state == DeviceState::Ready && !manager.link.device->survivesFork()))
        manager.loseDevice({DeviceStatus::Code::Lost, "the process was forked after its device was opened"});
    afterFork();
}

void onHeapRelease(Range pages, heap::Contents contents) {
    Locked()->release(pages, contents == heap::Contents::Needed);
}

bool onHeapRetire(Range pages, bool zeroed) {
    return Locked()->retire(pages, zeroed);
}

/// Never destroyed: exit handlers and other threads use the program's data to the end.
Manager& theManager() {
    static Manager* const manager = [] {
        auto* created = new Manager;
        heap::setReleaseHook(onHeapRelease);
        heap::setRetireHook(onHeapRetire);
        pthread_atfork(beforeFork, afterFork, afterForkInChild);
        return created;
    }();
    return *manager;
}

} // namespace

Manager* heldManager() {
    return managerHeld;
}

Locked::Locked() : errno_(errno), wasInside_(std::exchange(callerState.insideRuntime, true)) {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelState_);
    manager_ = &theManager();
    manager_->mutex.lock();
    managerHeld = manager_;
}

Locked::~Locked() {
    flags.anythingResident.store(!manager_->residency.states().empty(), std::memory_order_release);
    managerHeld = nullptr;
    manager_->mutex.unlock();
    pthread_setcancelstate(cancelState_, nullptr);
    callerState.insideRuntime = wasInside_;
    errno = errno_;
}

void Manager::forbidProtection() {
    protectionForbidden = true;
    residency.reclaim(kEverywhere, CopyCause::Eviction);
    residency.invalidatePlans();
}

void Manager::escape(Range pages) {
    if (totalSize(escaped.within({pages})) == pages.size())
        return;
    escaped.assign(pages, true);
    residency.reclaim(pages, CopyCause::HostTouch);
    residency.invalidatePlans();
}

void Manager::release(Range pages, bool keepContents) {
    if (keepContents)
        residency.reclaim(pages, CopyCause::HostTouch);
    else
        residency.discard(pages);
    residency.wiring().unwire(pages);
    escaped.erase(pages);
    if (flags.deviceState == DeviceState::Ready)
        check(backing.trim(pages));
}

bool Manager::retire(Range pages, bool zeroed) {
    const Ranges resident = residency.states().within({pages});
    if (2 * totalSize(resident) < pages.size() || escaped.overlaps(pages) || flags.deviceState != DeviceState::Ready)
        return false;
    residency.declareDead(pages);
    if (!zeroed)
        return true;
    residency.endWatches(pages);
    link.device->finishUploads();
    residency.wiring().unwire(pages);
    return madvise(pointerTo(pages.begin), pages.size(), MADV_DONTNEED) == 0 &&
           std::ranges::all_of(resident, [&](Range part) {
               return link.device->clear(link.mirror.translate(part.begin), part.size()).ok();
           });
}

Ranges Manager::unprotectable(const Footprint& footprint) const {
    return mayProtect() ? escaped.within(footprint.guardable) : Ranges{kEverywhere};
}

void Manager::finishLaunches() {
    if (!flags.launchesPending)
        return;
    check(link.device->wait());
    flags.launchesPending = false;
}

void Manager::loseDevice(const DeviceStatus& status) {
    if (residency.holdsOnlyCopies() || flags.launchesPending)
        stopProgram(status);
    residency.discard(kEverywhere);
    residency.wiring().unwire(kEverywhere);
    residency.invalidatePlans();
    deviceProblem = status.message;
    flags.deviceState = DeviceState::Absent;
}

} // namespace aira::memory
