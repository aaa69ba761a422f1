#include "memory/courier.hpp"

#include "memory/host_access.hpp"
#include "memory/manager.hpp"

#include <deque>
#include <utility>

namespace aira::memory {

struct Courier::State {
    Link link;
    Residency nothingResident{link};
    Twins twins{link};
    Backing backing{link, nothingResident, twins};
    Entries entries;
    DeviceStatus health;
    /// By the last chunk. No iteration of the loop changes what another reads, so these still serve.
    Ranges sent;

    DeviceStatus run(const LaunchRequest& request, const Footprint& footprint, LaunchResult& result) {
        const Ranges granules = outward(footprint.bytes, link.mirror.granule);
        const Ranges filled = subtract(footprint.filled, footprint.foreign);
        const Ranges compared =
            unite(subtract(footprint.written, filled), intersect(footprint.bytes, footprint.foreign));
        const Ranges read = subtract(subtract(footprint.bytes, compared), footprint.overwritten);
        const Ranges sentBefore = std::exchange(sent, {});
        const double start = now();
        Call call(link, backing, request);
        Ranges kept;
        double loading = 0;
        link.device->setPatient(true);
        DeviceStatus status = call.findEntry(entries, loading);
        if (status.ok())
            status = backing.replaceWith(granules, kept);
        if (status.ok())
            status = call.fillHeader(granules);
        if (status.ok())
            status = carry(subtract(read, intersect(sentBefore, kept)), true);
        twins.forget(kEverywhere);
        if (status.ok())
            status = twins.push(compared, footprint.foreign);
        if (status.ok())
            status = call.start(&result.kernelSeconds);
        if (status.ok() && !call.takeResults())
            status = fetch(footprint, filled, intersect(compared, footprint.written));
        if (status.ok())
            sent = read;
        result.transferSeconds = now() - start - result.kernelSeconds;
        return status;
    }

    /// The chunk can be run again elsewhere until something that it reads has been replaced, so that comes last.
    DeviceStatus fetch(const Footprint& footprint, const Ranges& filled, const Ranges& compared) {
        const Ranges updated = subtract(filled, footprint.overwritten);
        DeviceStatus status = carry(subtract(filled, updated), false);
        if (status.ok())
            status = twins.pull(compared);
        if (!status.ok())
            return status;
        if (status = carry(updated, false); !status.ok())
            stopProgram(status);
        return status;
    }

    /// A wired copy takes no notice of protection, so its pages are kept as those of a system call are. Pages that it
    /// only partly covers may be in the main device's use, and are left to fault.
    DeviceStatus carry(const Ranges& bytes, bool toDevice) {
        Ranges pages;
        for (const Range range : bytes)
            append(pages, range.inward());
        const Wiring::Route route = Locked()->residency.wiring().route(pages, link.mirror, toDevice);
        const auto copy = [&](std::span<const Transfer> transfers) {
            return toDevice ? link.upload(transfers) : link.download(transfers, CopyCause::Launch);
        };
        std::deque<SystemCallBuffers> kept(route.direct.size());
        Ranges direct;
        for (std::size_t index = 0; index < kept.size(); ++index) {
            const Transfer& transfer = route.direct[index];
            toDevice ? kept[index].reads(transfer.host, transfer.bytes)
                     : kept[index].writes(transfer.host, transfer.bytes);
            append(direct, Range::clamped(addressOf(transfer.host), transfer.bytes));
        }
        const DeviceStatus status = copy(route.direct);
        return status.ok() ? copy(link.transfers(subtract(bytes, direct))) : status;
    }
};

Courier::Courier(DeviceKind kind, int number) : kind_(kind), number_(number) {}

Courier::~Courier() = default;

void Courier::begin(std::uint64_t deviceBytes) {
    deviceBytes_ = deviceBytes;
}

void Courier::end() {
    const InsideRuntime inside;
    if (!state_ || !works())
        return;
    state_->sent.clear();
    state_->health = state_->backing.evictEverything();
}

bool Courier::works() const {
    return !state_ || state_->health.ok();
}

LaunchResult Courier::launch(const LaunchRequest& request, const Footprint& footprint) {
    const InsideRuntime inside;
    if (!state_) {
        state_ = std::make_unique<State>();
        OpenedDevice opened =
            kind_ == DeviceKind::Cuda ? openCudaDevice({.uuid = {}, .ordinal = number_}) : openEmuDevice(number_);
        if (opened.device)
            state_->link.mirror = opened.device->mirror();
        else
            state_->health = {DeviceStatus::Code::Lost, opened.problem};
        state_->link.device = std::move(opened.device);
        state_->link.options = Locked()->link.options;
    }
    state_->link.options.deviceBytes = deviceBytes_;
    LaunchResult result;
    const DeviceStatus status = state_->health.ok() ? state_->run(request, footprint, result) : state_->health;
    result.outcome = status.ok() ? LaunchOutcome::Done : LaunchOutcome::Refused;
    result.reason = status.message;
    result.tooLarge = status.code == DeviceStatus::Code::Full;
    if (!status.ok() && !result.tooLarge)
        state_->health = status;
    return result;
}

} // namespace aira::memory
