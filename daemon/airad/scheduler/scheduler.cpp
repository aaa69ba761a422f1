#include "scheduler/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace aira::airad {
namespace {

/// Less foreign load than this is noise.
constexpr double kNoticeableLoad = 0.5;

int sizeOf(const protocol::CpuMask& mask) {
    int size = 0;
    for (const std::uint64_t word : mask)
        size += std::popcount(word);
    return size;
}

void add(RunningList& list, const Client& client) {
    ++list.length;
    list.highPriority += client.highPriority ? 1 : 0;
}

double saneSlowdown(double slowdown) {
    return slowdown > 0 ? std::min(slowdown, kKeepAway) : 1;
}

/// A policy may be anyone's code, and no mistake in it may stop a program.
Grant withinBounds(Grant grant, const Situation& situation) {
    grant.threads = std::clamp(grant.threads, 1, situation.cores);
    grant.longLaunchThreads = std::clamp(grant.longLaunchThreads, grant.threads, situation.cores);
    grant.cpuSlowdown = saneSlowdown(grant.cpuSlowdown);
    grant.gpuSlowdown = saneSlowdown(grant.gpuSlowdown);
    grant.gpuStartSlowdown = saneSlowdown(grant.gpuStartSlowdown);
    if (grant.domain < 0 || grant.domain >= std::ssize(situation.domains))
        grant.domain = kNone;
    return grant;
}

/// A team that cannot shrink is larger than its grant; one that has yet to start is taken to fill it.
int expectedTeam(const Client& client, const Grant& grant) {
    const int wanted = client.usage.teamWanted > 0 ? client.usage.teamWanted : grant.threads;
    return std::max(client.usage.teamUsed, std::min(wanted, grant.threads));
}

} // namespace

Scheduler::Scheduler(Machine machine, std::unique_ptr<Policy> policy)
    : machine_(std::move(machine)), policy_(std::move(policy)), gpus_(machine_.gpus.size()), turns_(gpus_.size()) {
    for (const protocol::CpuMask& domain : machine_.domains)
        domainSizes_.push_back(sizeOf(domain));
    observe(Load{});
}

void Scheduler::reconfigure(int cores, std::unique_ptr<Policy> policy) {
    machine_.cores = cores;
    policy_ = std::move(policy);
    planIsStale_ = true;
    for (State& state : states_)
        state.changed = true;
}

std::size_t Scheduler::indexOf(ClientId id) const {
    return std::ranges::lower_bound(clients_, id, {}, &Client::id) - clients_.begin();
}

void Scheduler::join(const Client& client) {
    clients_.push_back(client);
    states_.emplace_back();
    planIsStale_ = true;
}

void Scheduler::leave(ClientId id) {
    const std::size_t index = indexOf(id);
    if (index == clients_.size() || clients_[index].id != id)
        return;
    clients_.erase(clients_.begin() + index);
    states_.erase(states_.begin() + index);
    for (GpuTurns& turns : turns_)
        turns.forget(id);
    planIsStale_ = true;
}

void Scheduler::observe(ClientId id, const Usage& usage, bool wantsGpu) {
    const std::size_t index = indexOf(id);
    if (index == clients_.size() || clients_[index].id != id)
        return;
    // The rest drifts all the time, and can wait for the next measurement of the load.
    const auto urgent = [](const Usage& of) {
        return std::tie(of.onCpu, of.onGpu, of.teamUsed, of.openedGpu, of.startingGpu);
    };
    planIsStale_ |= urgent(usage) != urgent(clients_[index].usage);
    clients_[index].usage = usage;
    // The mask that the daemon has read is only its first thread's.
    if (int& confinedTo = clients_[index].confinedTo; usage.threadsAreBound && confinedTo > 0)
        confinedTo = std::max(confinedTo, std::min(usage.teamWanted, machine_.cores));
    states_[index].wantsGpu = wantsGpu;
}

void Scheduler::observe(Load load) {
    foreignLoad_ = load.foreignCores;
    for (std::size_t i = 0; i < gpus_.size(); ++i)
        gpus_[i].freeBytes = i < load.freeGpuBytes.size() ? load.freeGpuBytes[i] : machine_.gpus[i].totalBytes;
    planIsStale_ = true;
}

void Scheduler::observe(Power power) {
    power_ = power;
    powerCap_.observe(power.watts, power.seconds);
    planIsStale_ = true;
}

void Scheduler::setPowerBudget(double watts) {
    powerCap_.setBudget(watts);
    planIsStale_ = true;
}

Situation Scheduler::situation() const {
    return {machine_.cores, foreignLoad_, cpu_, gpus_, domainSizes_, clients_};
}

std::vector<ClientId> Scheduler::decide(Time now) {
    if (std::exchange(planIsStale_, false))
        plan();
    passTurns(now);

    std::vector<ClientId> changed;
    for (std::size_t i = 0; i < clients_.size(); ++i)
        if (std::exchange(states_[i].changed, false))
            changed.push_back(clients_[i].id);
    return changed;
}

void Scheduler::State::update(const Decision& latest) {
    changed |= latest != decision;
    decision = latest;
}

/// A process stays with the GPU that it has opened. The others are spread over those that have room for them.
void Scheduler::assignGpus() {
    if (gpus_.empty())
        return;
    std::vector<RunningList> expected(gpus_.size());
    for (Client& client : clients_) {
        client.gpu = client.usage.openedGpu;
        if (client.gpu != kNone && client.usage.onGpu)
            add(expected[client.gpu], client);
    }
    for (Client& client : clients_) {
        if (client.gpu != kNone)
            continue;
        const auto drawbacks = [&](std::size_t gpu) {
            return std::tuple(client.usage.deviceBytes > gpus_[gpu].freeBytes, expected[gpu].highPriority,
                              expected[gpu].length);
        };
        client.gpu = 0;
        for (int gpu = 1; gpu < std::ssize(gpus_); ++gpu)
            if (drawbacks(gpu) < drawbacks(client.gpu))
                client.gpu = gpu;
        const bool mayOffload = client.usage.gpuGain > 1 || client.usage.teamWanted == 0;
        if (client.usage.running() && mayOffload)
            add(expected[client.gpu], client);
    }
}

void Scheduler::countRunning() {
    cpu_ = {};
    for (Gpu& gpu : gpus_)
        gpu.running = {};
    for (const Client& client : clients_) {
        if (client.usage.onCpu)
            add(cpu_, client);
        if (client.usage.onGpu && client.gpu != kNone)
            add(gpus_[client.gpu].running, client);
    }
}

void Scheduler::plan() {
    assignGpus();
    countRunning();
    const Situation now = situation();
    policy_->prepare(now);

    std::vector<Grant> grants;
    grants.reserve(clients_.size());
    double threads = std::floor(foreignLoad_ + 1 - kNoticeableLoad);
    double boostedThreads = 0;
    for (const Client& client : clients_) {
        grants.push_back(powerCap_.narrowed(withinBounds(policy_->grant(now, client), now)));
        const int team = client.usage.onCpu ? expectedTeam(client, grants.back()) : 0;
        threads += team;
        boostedThreads += grants.back().boosted ? team : 0;
    }

    for (std::size_t i = 0; i < clients_.size(); ++i) {
        const Client& client = clients_[i];
        const Grant& grant = grants[i];
        const bool sharesCpu = now.cpuLengthWith(client) > 1 || foreignLoad_ >= kNoticeableLoad;
        const int newcomers = client.usage.onCpu ? 0 : expectedTeam(client, grant);
        const bool overfull = threads + newcomers > now.cores;
        const bool crowded = sharesCpu && (overfull || client.confinedTo > 0);
        states_[i].update({.grant = grant,
                           .gpu = client.gpu,
                           .contended = now.cpuLengthWith(client) > 1 || now.gpuLengthWith(client) > 1 ||
                                        foreignLoad_ >= std::max(kNoticeableLoad, now.cores / 4.0),
                           .passive = grant.sleepWhenCrowded && crowded,
                           .outranks = grant.boosted && (client.confinedTo == 0 || client.confinedTo >= now.cores) &&
                                       boostedThreads + newcomers <= now.cores,
                           .spreads = grant.boosted && crowded && now.cpu.highPriority == 1,
                           .gpuClosed = states_[i].decision.gpuClosed,
                           .rest = powerCap_.rest()});
    }
}

void Scheduler::passTurns(Time now) {
    const auto takesTurns = [this](std::size_t i) {
        return states_[i].decision.grant.takesTurns && clients_[i].usage.onGpu && clients_[i].gpu != kNone;
    };
    std::vector<std::vector<GpuTurns::Contender>> contenders(gpus_.size());
    for (std::size_t i = 0; i < clients_.size(); ++i)
        if (takesTurns(i) && states_[i].wantsGpu)
            contenders[clients_[i].gpu].push_back({clients_[i].id, clients_[i].user});
    for (std::size_t gpu = 0; gpu < gpus_.size(); ++gpu)
        turns_[gpu].advance(contenders[gpu], now);

    sharingGpu_ = false;
    for (std::size_t i = 0; i < clients_.size(); ++i) {
        const auto holder = takesTurns(i) ? turns_[clients_[i].gpu].holder() : std::nullopt;
        Decision decision = states_[i].decision;
        decision.gpuClosed = holder && *holder != clients_[i].id;
        states_[i].update(decision);
        sharingGpu_ |= decision.gpuClosed;
    }
}

} // namespace aira::airad
