#include "memory/guest.hpp"

#include "memory/faults.hpp"
#include "memory/manager.hpp"
#include "memory/pins.hpp"

#include <ranges>

namespace aira::memory {
namespace {

constexpr int kWrites = AIRA_OVERWRITES;

Range hullOf(const aira_operand& operand) {
    return Range::clamped(addressOf(operand.data), spanOf(operand));
}

/// Its own bytes and no others.
Ranges elementsOf(const aira_operand& operand) {
    if (operand.shape == AIRA_FULL && (operand.columns <= 1 || operand.stride == operand.rows))
        return {hullOf(operand)};
    Ranges columns;
    for (std::size_t column = 0; column < operand.columns; ++column) {
        const std::size_t first = operand.shape == AIRA_LOWER ? std::min(column, operand.rows) : 0;
        const std::size_t end = operand.shape == AIRA_UPPER ? std::min(column + 1, operand.rows) : operand.rows;
        const Address top = addressOf(operand.data) + column * operand.stride * operand.element;
        append(columns, {top + first * operand.element, top + end * operand.element});
    }
    return columns;
}

/// The pages of an operand that are resident, or can become so.
Ranges guardedPagesOf(const Manager& manager, const aira_operand& operand) {
    const Range hull = hullOf(operand);
    Ranges pages = manager.residency.states().within({hull.outward()});
    if (const std::optional<Location> location = manager.space.locate(hull.begin);
        location && manager.mayProtect() && hull.size() >= kPageBytes)
        pages = unite(pages, {hull.outward() & location->area.guardable});
    return subtract(pages, unite(manager.escaped.within(pages), manager.space.restrictions().within(pages)));
}

auto presentOperands(const aira_call& call) {
    return call.operands | std::views::filter([](const aira_operand& operand) { return spanOf(operand) > 0; });
}

class GuestLaunch {
public:
    GuestLaunch(Manager& manager, const aira_call& call, bool alongside) : manager_(manager), call_(call) {
        Ranges open = Pins::all();
        for (const aira_operand& operand : presentOperands(call)) {
            const Range hull = hullOf(operand);
            pages_ = unite(pages_, {hull.outward()});
            guarded_ = unite(guarded_, guardedPagesOf(manager, operand));
            const bool sparse = 2 * operand.rows < operand.stride;
            if ((operand.mode & AIRA_READS) != 0)
                read_ = unite(read_, sparse ? elementsOf({operand.data, 0, operand.element, operand.rows,
                                                          operand.columns, operand.stride, AIRA_FULL})
                                            : Ranges{hull});
            if ((operand.mode & kWrites) != 0)
                written_ = unite(written_, elementsOf(operand));
            if (operand.mode == AIRA_SPOILS)
                open = unite(open, {hull.outward()});
            else if (alongside && (operand.mode & kWrites) != 0)
                open = unite(open, subtract({hull.outward()}, {hull.inward()}));
        }
        guarded_ = subtract(guarded_, open);
    }

    LaunchResult run(const Guest& guest) {
        const double start = now();
        DeviceStatus status = prepare();
        LaunchResult result;
        if (status.ok()) {
            const double begun = now();
            status = execute(guest);
            result.kernelSeconds = now() - begun;
        }
        if (status.ok())
            commit();
        manager_.check(status);
        result.outcome = status.ok() ? LaunchOutcome::Done : LaunchOutcome::Refused;
        result.reason = status.message;
        result.tooLarge = status.code == DeviceStatus::Code::Full;
        result.transferSeconds = now() - start - result.kernelSeconds;
        return result;
    }

private:
    [[nodiscard]] std::vector<Transfer> transfersOf(const Ranges& bytes) const {
        return manager_.link.transfers(subtract(bytes, guarded_));
    }

    DeviceStatus prepare() {
        if (!guarded_.empty() && !flags.protectionInUse.exchange(true))
            installFaultHandler();
        for (const Range pages : subtract(pages_, guarded_))
            manager_.residency.reclaim(pages, CopyCause::Launch);
        for (const Range pages : pages_)
            manager_.twins.forget(pages);
        DeviceStatus status = manager_.backing.ensure(outward(pages_, manager_.link.mirror.granule));
        if (status.ok())
            status = manager_.residency.share(guarded_, {});
        if (status.ok())
            status = manager_.link.upload(transfersOf(read_));
        // So that only the guest's own work is timed.
        return status.ok() ? manager_.link.device->wait() : status;
    }

    DeviceStatus execute(const Guest& guest) {
        aira_context context{};
        for (std::size_t i = 0; i < AIRA_MAX_OPERANDS; ++i) {
            if (const void* data = call_.operands[i].data)
                context.data[i] = pointerTo(manager_.link.mirror.translate(addressOf(data)));
        }
        const int declined = manager_.link.device->host([&](void* stream) {
            context.stream = stream;
            return guest(context);
        });
        return declined != 0 ? DeviceStatus{DeviceStatus::Code::Refused, "it declined the call"}
                             : manager_.link.device->wait();
    }

    void commit() {
        // Part of an operand may have come back, so the call cannot be made again on the host.
        if (const DeviceStatus status = manager_.link.download(transfersOf(written_), CopyCause::Launch); !status.ok())
            stopProgram(status);
        for (const aira_operand& operand : presentOperands(call_)) {
            if ((operand.mode & kWrites) == 0)
                continue;
            manager_.residency.handOver(intersect({hullOf(operand).outward()}, guarded_));
            manager_.residency.endWatches(hullOf(operand));
        }
        manager_.launchEnded();
    }

    Manager& manager_;
    const aira_call& call_;
    Ranges pages_;
    Ranges guarded_;
    Ranges read_;
    Ranges written_;
};

} // namespace

std::size_t spanOf(const aira_operand& operand) {
    if (operand.data == nullptr || operand.rows == 0)
        return 0;
    return ((std::max<std::size_t>(operand.columns, 1) - 1) * operand.stride + operand.rows) * operand.element;
}

Traffic traffic(const aira_operand& operand) {
    if (spanOf(operand) == 0)
        return {};
    const Locked manager;
    const RangeMap<Residency::State>& states = manager->residency.states();
    const Ranges guarded = guardedPagesOf(*manager, operand);
    const std::size_t bytes = operand.rows * std::max<std::size_t>(operand.columns, 1) * operand.element;
    const std::size_t loose = std::min(totalSize(subtract({hullOf(operand)}, guarded)), bytes);
    return {.toDevice = totalSize(guarded) - totalSize(states.within(guarded)),
            .toHost = totalSize(states.within(guarded, Residency::State::Device)),
            .everyLaunch = operand.mode == AIRA_UPDATES ? 2 * loose : loose};
}

CallTraffic traffic(const aira_call& call) {
    CallTraffic total;
    for (const aira_operand& operand : call.operands) {
        const Traffic own = traffic(operand);
        total.toDevice += own.toDevice;
        total.toHost += own.toHost;
        total.everyLaunch += own.everyLaunch;
        total.taken += operand.mode != AIRA_READS ? own.toDevice : 0;
    }
    return total;
}

void bringHome(const aira_call& call) {
    if (!anythingResident())
        return;
    const Locked manager;
    for (const aira_operand& operand : presentOperands(call)) {
        if (operand.mode == AIRA_READS)
            manager->residency.fetch(hullOf(operand).outward(), CopyCause::BringHome);
        else
            manager->residency.reclaim(hullOf(operand).outward(), CopyCause::BringHome);
    }
}

LaunchResult launch(const aira_call& call, const Guest& guest, bool alongside) {
    const Locked manager;
    if (!alongside)
        manager->wireWhatHasPaid();
    if (flags.deviceState == DeviceState::Ready)
        return GuestLaunch(*manager, call, alongside).run(guest);
    LaunchResult refusal;
    refusal.reason = manager->deviceProblem;
    return refusal;
}

int visitDevice(const Guest& guest) {
    Device& device = *Locked()->link.device;
    const InsideRuntime inside;
    return device.host([&](void* stream) { return guest({{}, stream, nullptr}); });
}

} // namespace aira::memory
