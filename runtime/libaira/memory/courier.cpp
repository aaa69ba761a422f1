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
    Rings rings{link};
    Entries entries;
    DeviceStatus health;
    /// By the last chunk. No iteration of the loop changes what another reads, so these still serve.
    Ranges sent;
    std::uint64_t directBytes = 0; ///< In this loop.
    std::uint64_t stagedBytes = 0;

    DeviceStatus giveMemoryBack() {
        sent.clear();
        DeviceStatus status = rings.lay({});
        if (status.ok())
            status = backing.lend(0);
        return status.ok() ? backing.evictEverything() : status;
    }

    DeviceStatus layRings(const Rings::Layout& layout, Ranges& kept) {
        if (rings.lieAs(layout))
            return {};
        kept.clear();
        DeviceStatus status = giveMemoryBack();
        if (status.ok())
            status = rings.lay(layout);
        return status.ok() ? backing.lend(rings.bytes()) : status;
    }

    /// Leaves in `kept` only what is still there. A chunk that the rings cannot hold ends them for this loop.
    DeviceStatus makeRoom(const Ranges& bytes, const Ranges& granules, Rings::Layout& layout, Ranges& kept) {
        DeviceStatus status = layRings(layout, kept);
        if (!status.ok())
            return status;
        if (rings.hold(bytes)) {
            for (const Range stale : subtract(bytes, kept))
                link.device->invalidate(link.mirror.translate(stale.begin), stale.size());
            return status;
        }
        layout.clear();
        if (status = layRings(layout, kept); !status.ok())
            return status;
        Ranges backed;
        status = backing.replaceWith(granules, backed);
        kept = intersect(kept, backed);
        return status;
    }

    DeviceStatus run(const LaunchRequest& request, const Footprint& footprint, Rings::Layout& layout,
                     LaunchResult& result) {
        const Ranges granules = outward(footprint.bytes, link.mirror.granule);
        const Ranges filled = subtract(footprint.filled, footprint.foreign);
        const Ranges compared =
            unite(subtract(footprint.written, filled), intersect(footprint.bytes, footprint.foreign));
        const Ranges read = subtract(subtract(footprint.bytes, compared), footprint.overwritten);
        Ranges kept = std::exchange(sent, {});
        const double start = now();
        Call call(link, backing, request);
        double loading = 0;
        link.device->setPatient(true);
        DeviceStatus status = call.findEntry(entries, loading);
        if (status.ok())
            status = makeRoom(footprint.bytes, granules, layout, kept);
        if (status.ok())
            status = call.fillHeader(granules);
        if (status.ok())
            status = carry(subtract(read, kept), true);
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
        directBytes += totalSize(direct);
        stagedBytes += totalSize(bytes) - totalSize(direct);
        // The odd ends go first. Last, they would queue behind another conveyor's long copy, and keep the two in step.
        const DeviceStatus status = copy(link.transfers(subtract(bytes, direct)));
        return status.ok() ? copy(route.direct) : status;
    }
};

Courier::Courier(DeviceKind kind, int number) : kind_(kind), number_(number) {}

Courier::~Courier() = default;

void Courier::begin(std::uint64_t deviceBytes) {
    deviceBytes_ = deviceBytes;
    layout_.clear();
    if (state_) {
        state_->sent.clear();
        state_->directBytes = state_->stagedBytes = 0;
    }
}

void Courier::begin(std::uint64_t deviceBytes, const Footprint& whole, const Footprint& chunk) {
    constexpr std::uint64_t kForWorkspaces = 32; // One part in so many.
    begin(deviceBytes);
    const Mirror mirror = Locked()->link.mirror;
    layout_ = Rings::plan(whole.bytes, chunk.bytes, mirror, deviceBytes - deviceBytes / kForWorkspaces);
}

void Courier::end() {
    const InsideRuntime inside;
    if (state_ && works())
        state_->health = state_->giveMemoryBack();
}

bool Courier::carriesDirectly() const {
    constexpr std::uint64_t kMostly = 8;
    return state_ && state_->directBytes > kMostly * state_->stagedBytes;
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
    const DeviceStatus status = state_->health.ok() ? state_->run(request, footprint, layout_, result) : state_->health;
    result.outcome = status.ok() ? LaunchOutcome::Done : LaunchOutcome::Refused;
    result.reason = status.message;
    result.tooLarge = status.code == DeviceStatus::Code::Full;
    if (result.tooLarge)
        layout_.clear(); // The rings may have left its private arrays no room.
    if (!status.ok() && !result.tooLarge)
        state_->health = status;
    return result;
}

} // namespace aira::memory
