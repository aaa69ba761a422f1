/// All of the process's memory state, behind one lock.
///
/// One lock is enough because a device does one thing at a time anyway, and it is what makes faults simple: whoever
/// holds it sees every page at rest. Its holder must never touch the program's memory without first making sure of
/// the page's state. It is taken before any of the heap's locks, and never while one is held.
#pragma once

#include "memory/call.hpp"
#include "memory/callers.hpp"
#include "memory/deferred_signals.hpp"
#include "memory/fault_windows.hpp"
#include "memory/footprint.hpp"
#include "memory/revisits.hpp"

#include <atomic>
#include <mutex>

namespace aira::memory {

/// What can be known without the lock.
struct Flags {
    std::atomic<DeviceState> deviceState = DeviceState::Closed;
    std::atomic<bool> anythingResident = false;
    std::atomic<bool> launchesPending = false;
    std::atomic<bool> protectionInUse = false;    ///< set before the first page is protected, and for good
    std::atomic<bool> driverOutlivesExit = false; ///< its exit handlers were intercepted
};

inline constinit Flags flags;

struct Manager {
    std::mutex mutex;
    Link link;
    AddressSpace space;
    Residency residency{link};
    Twins twins{link};
    Backing backing{link, residency, twins};
    FootprintCache footprints{space, residency};
    Entries entries;

    FaultWindows readWindows;
    FaultWindows writeWindows;
    Revisits revisits;

    /// Values that expressions have loaded from resident pages, with their watches' stamps.
    std::map<std::pair<Address, std::size_t>, std::pair<std::int64_t, std::uint64_t>> loads;

    /// Pages that the operating system may use at any time, and that are therefore never protected.
    RangeSet escaped;
    bool faultsReachUs = false; ///< libc's functions are interposed
    bool protectionForbidden = false;
    std::string deviceProblem;

    [[nodiscard]] bool mayProtect() const { return faultsReachUs && !protectionForbidden; }
    void forbidProtection();
    void escape(Range pages);

    /// The pages of a footprint that must stay open whatever system calls are under way.
    [[nodiscard]] Ranges unprotectable(const Footprint& footprint) const;

    void wireWhatHasPaid() {
        if (flags.deviceState == DeviceState::Ready)
            residency.wiring().wireWhatHasPaid(*this);
    }

    /// Before pages are unmapped, reused or, with `keepContents`, moved.
    void release(Range pages, bool keepContents);
    /// See heap::RetireHook. If it declines, the pages must be released.
    bool retire(Range pages, bool zeroed);

    /// The host's next faults are a new visit.
    void launchEnded() {
        readWindows.reset();
        writeWindows.reset();
        revisits.reset();
    }

    /// Waits for the device, if anything is running.
    void finishLaunches();

    /// Gives the device up for good. Stops the program if that loses data.
    void loseDevice(const DeviceStatus& status);
    /// Does so if the status calls for it.
    void check(const DeviceStatus& status) {
        if (status.fatal())
            loseDevice(status);
    }
};

/// Holds the lock. Meanwhile the program's signal handlers cannot run, the thread cannot be cancelled, its calls to
/// libc are not intercepted, and its `errno` is safe.
class Locked {
public:
    Locked();
    Locked(const Locked&) = delete;
    Locked& operator=(const Locked&) = delete;
    ~Locked();

    Manager& operator*() const { return *manager_; }
    Manager* operator->() const { return manager_; }

private:
    DeferredSignals signals_;
    Manager* manager_ = nullptr;
    int errno_;
    int cancelState_ = 0;
    bool wasInside_;
};

/// The manager whose lock this thread holds, or null.
Manager* heldManager();

} // namespace aira::memory
