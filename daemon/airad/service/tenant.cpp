#include "service/tenant.hpp"

namespace aira::airad {
namespace {

std::uint64_t launchesIn(const protocol::Activity& activity) {
    return activity.cpuLaunches + activity.gpuLaunches;
}

} // namespace

Tenant::Tenant(ClientId id, Peer peer, std::shared_ptr<protocol::LeasePage> lease, Time now)
    : id_(id), peer_(std::move(peer)), lease_(std::move(lease)), process_(sampleProcess(peer_.pid)), examinedAt_(now),
      ownNice_(process_.nice) {
    meter_.start(now);
}

ClientDetails Tenant::details() const {
    return {id_, peer_.pid, process_.command, meter_.device(), launches_, passive_};
}

void Tenant::wake(Time now) {
    if (std::exchange(awake_, true))
        return;
    lease_->asleep = 0;
    process_ = sampleProcess(peer_.pid);
    examinedAt_ = now;
    meter_.start(now);
}

void Tenant::sample(const Machine& machine, Time now) {
    ++lease_->heartbeat;
    const protocol::Activity activity = lease_->activity.load();
    launches_ = launchesIn(activity);
    meter_.sample(activity, machine, now);
    if (!meter_.usage().running() && !meter_.usage().startingGpu)
        fallAsleep();
}

/// Fails if a launch has slipped in, which may not have seen the flag; see lease.hpp.
bool Tenant::fallAsleep() {
    lease_->asleep = 1;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    awake_ = launchesIn(lease_->activity.load()) != launches_;
    if (awake_)
        lease_->asleep = 0;
    return !awake_;
}

Tenant::Health Tenant::examine(Time now) {
    examinedAt_ = now;
    const double before = process_.cpuSeconds;
    process_ = sampleProcess(peer_.pid);
    if (process_.state == ProcessState::Stopped && awake_ && fallAsleep())
        meter_.stop();
    const double used = process_.nice <= 0 ? std::max(process_.cpuSeconds - before, 0.0) : 0;
    return {process_.state == ProcessState::Gone, used};
}

void Tenant::carryOut(const Decision& decision, const Machine& machine, const std::string& policy) {
    setBoosted(decision.grant.boosted);
    // It has the machine nearly to itself, so its timings count. And it spins: a thread that sleeps must win its core
    // back each time, which no nice value makes quick.
    const bool prevails = decision.outranks && isBoosted();
    passive_ = decision.passive && !prevails;
    protocol::LeaseGrant grant;
    grant.threads = decision.grant.threads;
    grant.longLaunchThreads = decision.grant.longLaunchThreads;
    grant.gpuAllowed = decision.grant.gpuAllowed;
    grant.contended = decision.contended && !prevails;
    grant.passive = passive_;
    grant.spreads = decision.spreads && prevails;
    grant.gpuStartSlowdown = decision.grant.gpuStartSlowdown;
    grant.cpuSlowdown = decision.grant.cpuSlowdown;
    grant.gpuSlowdown = decision.grant.gpuSlowdown;
    grant.rest = decision.rest;
    if (decision.gpu != kNone)
        grant.gpu = machine.gpus[decision.gpu].uuid;
    if (decision.grant.domain != kNone)
        grant.cpus = machine.domains[decision.grant.domain];
    policy.copy(grant.policy.data(), grant.policy.size() - 1, policy.rfind('/') + 1);

    sequence_ = lease_->publish(grant, sequence_);
    lease_->setGpuClosed(decision.gpuClosed);
}

void Tenant::setBoosted(bool boosted) {
    if (std::exchange(boosted_, boosted) == boosted)
        return;
    const int nice = boosted ? kBoostedNice : ownNice_;
    const auto result = renice(peer_, nice);
    reniceError_ = result ? "" : "airad may not set nice " + std::to_string(nice) + ": " + result.error();
    if (!result)
        log(Severity::Warning, "renice_failed", {{"pid", peer_.pid}, {"message", reniceError_}});
}

} // namespace aira::airad
