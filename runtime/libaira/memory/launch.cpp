/// Runs one kernel.
///
/// The steps are ordered so that the host gives nothing up until the kernel has succeeded: pages are shared before it
/// runs and handed over only afterwards. The exceptions are wired pages, and a launch that nobody waits for. They are
/// allowed only when the device already holds the only copy of something, so that a failure would end the program
/// anyway.
#include "memory/faults.hpp"
#include "memory/layout.hpp"
#include "memory/manager.hpp"
#include "memory/pins.hpp"

#include <utility>

namespace aira::memory {
namespace {

class Launch {
public:
    Launch(Manager& manager, const LaunchRequest& request, Footprint& footprint)
        : manager_(manager), link_(manager.link), device_(*manager.link.device), residency_(manager.residency),
          request_(request), footprint_(footprint), plan_(footprint.plan), call_(link_, manager.backing, request),
          mayUndo_(request.rehearsal || (request.kernel->flags & AIRA_KERNEL_MAY_GIVE_UP) != 0) {}

    LaunchResult run() {
        const std::uint64_t uploadedBefore = link_.bytesToDevice;
        const std::uint64_t downloadedBefore = link_.bytesToHost;
        DeviceStatus status = prepare();
        if (status.ok())
            status = execute();
        if (status.ok())
            status = conclude();
        if (!status.ok()) {
            result_.outcome = LaunchOutcome::Refused;
            result_.reason = status.message;
            result_.tooLarge = status.code == DeviceStatus::Code::Full;
            footprint_.inPlaceAt = 0;
            manager_.check(status);
            for (const Range pages : unread_)
                residency_.reclaim(pages, CopyCause::Launch);
        }
        result_.bytesToDevice = link_.bytesToDevice - uploadedBefore;
        result_.bytesToHost = link_.bytesToHost - downloadedBefore;
        return std::move(result_);
    }

private:
    template <class Step>
    DeviceStatus timed(Step step) {
        const double start = now();
        DeviceStatus status = step();
        result_.transferSeconds += now() - start;
        return status;
    }

    DeviceStatus prepare() {
        DeviceStatus status = call_.findEntry(manager_.entries, result_.loadingSeconds);
        result_.transferSeconds = result_.loadingSeconds;
        inPlace_ = footprint_.inPlaceAt == residency_.epoch() && request_.rivals.empty();
        if (status.ok() && !inPlace_)
            status = timed([&] { return planAndBack(); });
        if (status.ok())
            status = call_.fillHeader(plan_.granules);
        if (status.ok() && !inPlace_)
            status = timed([&] { return shareGuarded(); });
        if (status.ok())
            residency_.revive(plan_.guarded);
        if (status.ok() && !plan_.loose.empty())
            status = timed([&] { return manager_.twins.push(plan_.loose, footprint_.foreign); });
        if (status.ok() && mayUndo_)
            status = takeSnapshot();
        if (status.ok() && request_.rehearsal)
            status = recordWrites(&RehearsedWrite::before);
        return status;
    }

    DeviceStatus planAndBack() {
        if (manager_.mayProtect() && !flags.protectionInUse) {
            installFaultHandler();
            flags.protectionInUse = true;
        }
        const Ranges pages = unite(outward(footprint_.bytes), footprint_.guardable);
        Ranges pinned = intersect(Pins::all(), pages);
        for (const Footprint* rival : request_.rivals)
            pinned = unite(pinned, footprint_.contestedWith(*rival));
        plan_ = footprint_.makePlan(residency_, unite(manager_.unprotectable(footprint_), pinned));
        plan_.granules = outward(pages, link_.mirror.granule);
        planLasts_ = intersect(pinned, footprint_.guardable).empty();
        for (const Range range : pinned) // a call that only reads its buffer leaves it shared
            residency_.reclaim(range, CopyCause::Launch);
        return manager_.backing.ensure(plan_.granules, request_.streams);
    }

    DeviceStatus shareGuarded() {
        const Ranges missing = subtract(plan_.guarded, residency_.states().within(plan_.guarded));
        for (const Range pages : missing)
            manager_.twins.forget(pages);
        Ranges overwritten;
        if (!request_.rehearsal) {
            for (const Range bytes : footprint_.overwritten)
                append(overwritten, bytes.inward());
        }
        unread_ = intersect(missing, overwritten);
        const bool isFinal = !mayUndo_ && residency_.holdsOnlyCopies();
        DeviceStatus status = residency_.share(missing, unread_, isFinal ? plan_.guardedWritten : Ranges());
        // Looking at the tables now starts their watches. Later they may be on pages that have to be fetched first.
        if (status.ok() && !missing.empty())
            std::ranges::for_each(footprint_.reaches, &Reach::isCurrent);
        return status;
    }

    /// Saves the written pages that only the device has. The host has the others.
    DeviceStatus takeSnapshot() {
        saved_ = residency_.states().within(plan_.guardedWritten, Residency::State::Device);
        DeviceStatus status =
            manager_.backing.reserve(Workspace::Snapshot, totalSize(saved_), plan_.granules, snapshot_);
        if (status.code != DeviceStatus::Code::Full)
            return status.ok() ? copySnapshot(false) : status;
        for (const Range pages : std::exchange(saved_, {}))
            residency_.fetch(pages, CopyCause::Eviction);
        inPlace_ = false;
        return {};
    }

    DeviceStatus copySnapshot(bool restore) {
        DeviceAddress saved = snapshot_.address;
        for (const Range pages : saved_) {
            const DeviceAddress live = link_.mirror.translate(pages.begin);
            if (DeviceStatus status = device_.copy(restore ? live : saved, restore ? saved : live, pages.size());
                !status.ok())
                return {status.fatal() ? status.code : DeviceStatus::Code::Lost, status.message};
            saved += pages.size();
        }
        return {};
    }

    /// These copies are no part of the program's traffic, so the observer does not hear of them.
    DeviceStatus recordWrites(std::vector<std::byte> RehearsedWrite::* when) {
        if (result_.writes.empty()) {
            footprint_.forEachAccess([&](const AccessReach& reach, const aira_access& access) {
                if ((access.flags & AIRA_ACCESS_WRITE) == 0)
                    return;
                for (const Range bytes : reach.meant) {
                    const std::vector<std::byte> room(bytes.size());
                    result_.writes.push_back({&access, bytes.begin, room, room, reach.withinObjects});
                }
            });
        }
        std::vector<Transfer> transfers;
        transfers.reserve(result_.writes.size());
        for (RehearsedWrite& write : result_.writes)
            transfers.push_back(
                link_.transfer(Range::clamped(write.address, write.after.size()), (write.*when).data()));
        return device_.download(transfers);
    }

    DeviceStatus execute() {
        const bool needsOutcome = mayUndo_ || call_.hasResults();
        const bool pulls = !plan_.looseWritten.empty();
        waited_ = request_.timed || needsOutcome || pulls || !residency_.holdsOnlyCopies();
        DeviceStatus status =
            waited_ ? call_.start(request_.timed ? &result_.kernelSeconds : nullptr) : call_.startSoon();
        // Timing has waited already, and pulling is about to.
        if (status.ok() && waited_ && !request_.timed && (needsOutcome || !pulls))
            status = device_.wait();
        return status;
    }

    DeviceStatus conclude() {
        const bool gaveUp = call_.takeResults();
        result_.outcome = gaveUp ? LaunchOutcome::GaveUp : LaunchOutcome::Done;
        if (gaveUp)
            result_.reason = "it came to something that only the host can do";

        DeviceStatus status;
        if (request_.rehearsal)
            status = recordWrites(&RehearsedWrite::after);
        if (status.ok())
            status = gaveUp || request_.rehearsal ? undo() : commit();
        if (status.ok())
            flags.launchesPending.store(!waited_, std::memory_order_release);
        else if (!status.fatal())
            status.code = DeviceStatus::Code::Lost; // the kernel has run, so the device's copies are spoilt
        return status;
    }

    DeviceStatus commit() {
        if (!plan_.looseWritten.empty()) {
            if (DeviceStatus status = timed([&] { return manager_.twins.pull(plan_.looseWritten); }); !status.ok())
                return status;
        }
        if (!inPlace_) {
            residency_.handOver(plan_.guardedWritten);
            const Ranges kept = residency_.states().within(plan_.guardedWritten, Residency::State::Shared);
            planLasts_ = planLasts_ && kept.empty();
        }
        if (footprint_.watchesEndedAt != residency_.watchesBegun()) {
            for (const Range bytes : intersect(residency_.watched(footprint_.written), footprint_.meantWritten))
                residency_.endWatches(bytes);
            footprint_.watchesEndedAt = residency_.watchesBegun();
        }
        footprint_.inPlaceAt = planLasts_ ? residency_.epoch() : 0;
        manager_.launchEnded();
        return {};
    }

    DeviceStatus undo() {
        DeviceStatus status = copySnapshot(true);
        for (const Range pages : subtract(plan_.guardedWritten, saved_))
            residency_.discard(pages);
        for (const Range pages : outward(plan_.looseWritten))
            manager_.twins.forget(pages);
        footprint_.inPlaceAt = 0;
        return status;
    }

    Manager& manager_;
    Link& link_;
    Device& device_;
    Residency& residency_;
    const LaunchRequest& request_;
    Footprint& footprint_;
    Plan& plan_;
    Call call_;
    bool mayUndo_;

    bool inPlace_ = false;
    bool planLasts_ = true;
    bool waited_ = false;
    Ranges unread_; ///< shared without being uploaded
    Ranges saved_;
    Backing::Buffer snapshot_;
    LaunchResult result_;
};

LaunchResult refusal(std::string reason) {
    LaunchResult result;
    result.reason = std::move(reason);
    return result;
}

} // namespace

LaunchResult launch(const LaunchRequest& request, Footprint& footprint) {
    const Locked manager;
    if (request.rivals.empty() && !request.streams)
        manager->wireWhatHasPaid();
    if (flags.deviceState != DeviceState::Ready)
        return refusal(manager->deviceProblem.empty() ? "no device is open" : manager->deviceProblem);
    const FootprintPtr refreshed =
        footprint.layoutEpoch != layout::epoch() ? manager->footprints.refresh(footprint) : nullptr;
    Footprint& current = refreshed ? *refreshed : footprint;
    if (!current.summary.problem.empty())
        return refusal(current.summary.problem);
    return Launch(*manager, request, current).run();
}

} // namespace aira::memory
