#include "service/coordinator.hpp"

#include "machine/kernel_file.hpp"
#include "machine/topology.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace aira::airad {
namespace {

using namespace std::chrono_literals;

constexpr Time kTick = 10ms;
constexpr Time kTickWhileSharingGpu = 2ms; ///< A GPU whose holder has paused stands idle for about this long.
constexpr Time kLoadInterval = 200ms;
constexpr Time kSweepInterval = 500ms;

CpuAllowance ownAllowance() {
    if (const auto allowance = cpuAllowance(getpid()))
        return *allowance;
    const auto online = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)); // More CPUs than a mask holds.
    return {{}, online, online, 0};
}

std::string powercapFolder() {
    const char* folder = std::getenv("AIRA_POWERCAP");
    return folder != nullptr ? folder : "";
}

} // namespace

Coordinator::Coordinator(std::string policyName, std::unique_ptr<Policy> policy, int cores)
    : allowance_(ownAllowance()), policyName_(std::move(policyName)),
      scheduler_({cores > 0 ? cores : allowance_.cores, findDomains(allowance_.mask), gpus_.descriptions()},
                 std::move(policy)),
      powerMeter_(allowance_.maskSize, powercapFolder()) {}

void Coordinator::reconfigure(std::string policyName, std::unique_ptr<Policy> policy, int cores, Time now) {
    allowance_ = ownAllowance();
    policyName_ = std::move(policyName);
    scheduler_.reconfigure(cores > 0 ? cores : allowance_.cores, std::move(policy));
    decide(now);
}

ClientId Coordinator::add(const Peer& peer, bool highPriority, std::shared_ptr<protocol::LeasePage> lease, Time now) {
    const ClientId id = ++latestId_;
    const Tenant& tenant = tenants_.emplace(id, Tenant(id, peer, std::move(lease), now)).first->second;
    Client client{.id = id, .user = peer.user, .highPriority = highPriority, .usage = tenant.meter().usage()};
    if (const auto allowance = cpuAllowance(peer.pid); allowance && allowance->cores < allowance_.cores) {
        client.confinedTo = allowance->cores;
        client.confinement = allowance->identity;
    }
    scheduler_.join(client);
    startMeasuring(now);
    decide(now);
    return id;
}

void Coordinator::remove(ClientId id, Time now) {
    // The kernel may have forgotten the process already. Uncounted, a stream of short jobs would look like foreign
    // load.
    if (const Tenant& tenant = tenants_.at(id); tenant.awake()) {
        const Usage& usage = tenant.meter().usage();
        const double threads = std::lerp(1.0, std::max(usage.teamUsed, 1), usage.cpuDuty);
        departedSeconds_ += threads * std::chrono::duration<double>(now - tenant.examinedAt()).count();
    }
    tenants_.erase(id);
    scheduler_.leave(id);
    nextTick_ = now;
}

void Coordinator::wake(ClientId id, Time now) {
    Tenant& tenant = tenants_.at(id);
    if (tenant.awake())
        return;
    tenant.wake(now);
    startMeasuring(now);
    nextTick_ = now;
}

double Coordinator::busySecondsNow() const {
    return busySeconds(readKernelFile("/proc/stat"), allowance_.mask);
}

void Coordinator::startMeasuring(Time now) {
    if (measuredAt_)
        return;
    measuredAt_ = now;
    nextTick_ = now + kTick;
    departedSeconds_ = 0;
    const double busy = busySecondsNow();
    loadMeter_.restart(busy);
    powerMeter_.restart(busy);
    scheduler_.observe(Load{0, gpus_.freeBytes()});
}

std::vector<ClientId> Coordinator::tick(Time now) {
    bool anyAwake = false;
    for (auto& [id, tenant] : tenants_) {
        if (!tenant.awake())
            continue;
        tenant.sample(machine(), now);
        scheduler_.observe(id, tenant.meter().usage(), tenant.meter().wantsGpu());
        anyAwake |= tenant.awake();
    }

    std::vector<ClientId> gone;
    if (!anyAwake) {
        measuredAt_.reset();
        scheduler_.observe(Load{0, gpus_.freeBytes()});
    } else if (now - *measuredAt_ >= kLoadInterval) {
        gone = measureLoad(now);
    }
    decide(now);
    nextTick_ = anyAwake ? std::optional(now + (scheduler_.sharingGpu() ? kTickWhileSharingGpu : kTick)) : std::nullopt;
    return gone;
}

std::vector<ClientId> Coordinator::measureLoad(Time now) {
    std::vector<ClientId> gone;
    double clientSeconds = 0;
    for (auto& [id, tenant] : tenants_) {
        if (!tenant.awake())
            continue;
        const Tenant::Health health = tenant.examine(now);
        clientSeconds += health.cpuSeconds;
        scheduler_.observe(id, tenant.meter().usage(), tenant.meter().wantsGpu());
        if (health.gone)
            gone.push_back(id);
    }
    clientSeconds += std::exchange(departedSeconds_, 0);
    const double elapsed = std::chrono::duration<double>(now - *std::exchange(measuredAt_, now)).count();
    const int spareCpus = std::max(allowance_.maskSize - machine().cores, 0);
    const double busy = busySecondsNow();
    scheduler_.observe(Load{loadMeter_.measure(busy, clientSeconds, elapsed, spareCpus), gpus_.freeBytes()});
    if (scheduler_.powerBudget() > 0)
        scheduler_.observe(powerMeter_.measure(busy, elapsed, gpus_.watts(), scheduler_.situation()));
    else
        powerMeter_.restart(busy);
    return gone;
}

std::vector<ClientId> Coordinator::sweep(Time now) {
    std::vector<ClientId> gone;
    if (now < nextSweep_)
        return gone;
    nextSweep_ = now + kSweepInterval;
    for (auto& [id, tenant] : tenants_)
        if (!tenant.awake() && tenant.examine(now).gone)
            gone.push_back(id);
    return gone;
}

void Coordinator::decide(Time now) {
    for (const ClientId id : scheduler_.decide(now))
        tenants_.at(id).carryOut(scheduler_.decision(id), machine(), policyName_);
    keepUpWithBoosted();
}

/// Threads at nice -20 would leave the daemon too little time to answer, and its clients would then do as they like.
void Coordinator::keepUpWithBoosted() {
    const bool needed = std::ranges::any_of(tenants_, [](const auto& entry) { return entry.second.isBoosted(); });
    if (needed && !usualNice_) {
        usualNice_ = getpriority(PRIO_PROCESS, 0);
        setpriority(PRIO_PROCESS, 0, Tenant::kBoostedNice);
    } else if (!needed && usualNice_) {
        setpriority(PRIO_PROCESS, 0, *usualNice_);
        usualNice_.reset();
    }
}

std::string Coordinator::status(const std::string& model, Time now) {
    if (!measuredAt_)
        scheduler_.observe(Load{0, gpus_.freeBytes()});
    decide(now);
    std::vector<ClientDetails> details;
    details.reserve(tenants_.size());
    for (const auto& [id, tenant] : tenants_)
        details.push_back(tenant.details());
    return formatStatus(scheduler_, policyName_, model, details, gpus_.watts());
}

} // namespace aira::airad
