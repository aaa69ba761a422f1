#include "memory/courier.hpp"

#include "memory/manager.hpp"

namespace aira::memory {

struct Courier::State {
    Link link;
    Residency nothingResident{link};
    Twins twins{link};
    Backing backing{link, nothingResident, twins};
    Entries entries;
    DeviceStatus health;

    DeviceStatus run(const LaunchRequest& request, const Footprint& footprint, LaunchResult& result) {
        const Ranges granules = outward(footprint.bytes, link.mirror.granule);
        Call call(link, backing, request);
        DeviceStatus status = call.findEntry(entries, result.transferSeconds);
        if (status.ok())
            status = backing.ensure(granules);
        if (status.ok())
            status = call.fillHeader(granules);
        if (status.ok())
            status = twins.push(footprint.bytes, footprint.foreign);
        if (status.ok())
            status = call.start(&result.kernelSeconds);
        if (status.ok() && !call.takeResults())
            status = twins.pull(footprint.written);
        return status;
    }
};

Courier::Courier(DeviceKind kind, int number) : kind_(kind), number_(number) {}

Courier::~Courier() = default;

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
    LaunchResult result;
    const DeviceStatus status = state_->health.ok() ? state_->run(request, footprint, result) : state_->health;
    result.outcome = status.ok() ? LaunchOutcome::Done : LaunchOutcome::Refused;
    result.reason = status.message;
    result.tooLarge = status.code == DeviceStatus::Code::Full;
    // A kernel may have run, so the twins can no longer be trusted.
    if (!status.ok() && !result.tooLarge)
        state_->health = status;
    return result;
}

} // namespace aira::memory
