#pragma once

#include "machine/gpus.hpp"
#include "machine/load_meter.hpp"
#include "machine/power_meter.hpp"
#include "service/tenant.hpp"

#include <map>

namespace aira::airad {

/// Runs the scheduler on the real machine: it feeds it measurements, and writes its decisions into the leases.
///
/// Nothing is measured while every client is asleep, so an idle daemon uses no CPU.
class Coordinator {
public:
    /// `cores` of 0 means all that the daemon may use.
    Coordinator(std::string policyName, std::unique_ptr<Policy> policy, int cores);

    void reconfigure(std::string policyName, std::unique_ptr<Policy> policy, int cores, Time now);

    /// 0 for none. It holds from the next decision.
    void setPowerBudget(double watts) { scheduler_.setPowerBudget(watts); }

    /// The lease holds the client's first grant when this returns.
    ClientId add(const Peer& peer, bool highPriority, std::shared_ptr<protocol::LeasePage> lease, Time now);
    void remove(ClientId id, Time now);
    void wake(ClientId id, Time now);

    /// When tick() is next due; never while all is idle.
    [[nodiscard]] std::optional<Time> nextTick() const { return nextTick_; }

    /// Returns the clients whose processes have ended, for the caller to remove.
    std::vector<ClientId> tick(Time now);

    /// The same for clients that are asleep, which tick() leaves alone. Does nothing if it has been done lately.
    std::vector<ClientId> sweep(Time now);

    std::string status(const std::string& model, Time now);

    [[nodiscard]] const Tenant& tenant(ClientId id) const { return tenants_.at(id); }
    [[nodiscard]] const Machine& machine() const { return scheduler_.machine(); }

private:
    void startMeasuring(Time now);
    std::vector<ClientId> measureLoad(Time now);
    void decide(Time now);
    void keepUpWithBoosted();
    [[nodiscard]] double busySecondsNow() const;

    CpuAllowance allowance_;
    Gpus gpus_;
    std::string policyName_;
    Scheduler scheduler_;
    std::map<ClientId, Tenant> tenants_;
    ClientId latestId_ = 0;
    LoadMeter loadMeter_;
    PowerMeter powerMeter_;
    double departedSeconds_ = 0;     ///< Used by clients that have left since the load was last measured.
    std::optional<Time> measuredAt_; ///< None while all is idle.
    std::optional<Time> nextTick_;
    Time nextSweep_{};
    std::optional<int> usualNice_; ///< While the daemon is boosted too.
};

} // namespace aira::airad
