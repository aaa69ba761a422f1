#pragma once

#include "aira/policy.hpp"
#include "scheduler/gpu_turns.hpp"
#include "scheduler/machine.hpp"
#include "scheduler/power_cap.hpp"

#include <memory>
#include <vector>

namespace aira::airad {

/// What the scheduler has decided for one client.
struct Decision {
    Grant grant;
    int gpu = kNone;
    bool contended = false; ///< Someone else is using the machine.
    bool passive = false;   ///< Its threads must sleep rather than spin.
    bool outranks = false;  ///< Only regular clients crowd it, so it need not sleep if its boost has taken effect.
    bool spreads = false;   ///< If so, each of its threads should also find a CPU of its own.
    bool gpuClosed = false; ///< It is another's turn.
    double rest = 0;        ///< As in LeaseGrant.

    bool operator==(const Decision&) const = default;
};

/// Events in, decisions out. It does no I/O and reads no clock, so it can be simulated.
///
/// Decisions are worked out afresh from the clients that are present, rather than handed out and taken back. A client
/// that vanishes therefore cannot leak a grant.
class Scheduler {
public:
    Scheduler(Machine machine, std::unique_ptr<Policy> policy);

    void reconfigure(int cores, std::unique_ptr<Policy> policy);

    /// Its id must be larger than any before.
    void join(const Client& client);
    void leave(ClientId id);
    void observe(ClientId id, const Usage& usage, bool wantsGpu);
    void observe(Load load);
    void observe(Power power);
    /// In watts, for the whole machine; 0 for none.
    void setPowerBudget(double watts);

    /// Acts on the events so far. Returns the clients whose decisions are new.
    std::vector<ClientId> decide(Time now);

    /// These two must be given a client that is present.
    [[nodiscard]] const Decision& decision(ClientId id) const { return states_[indexOf(id)].decision; }
    [[nodiscard]] const Client& client(ClientId id) const { return clients_[indexOf(id)]; }

    [[nodiscard]] const Machine& machine() const { return machine_; }
    [[nodiscard]] Situation situation() const;
    [[nodiscard]] double powerBudget() const { return powerCap_.budget(); }
    [[nodiscard]] const Power& power() const { return power_; }

    /// Whether clients are taking turns, so that decide() should be called often.
    [[nodiscard]] bool sharingGpu() const { return sharingGpu_; }

private:
    struct State {
        Decision decision;
        bool wantsGpu = false;
        bool changed = true;

        void update(const Decision& latest);
    };

    [[nodiscard]] std::size_t indexOf(ClientId id) const;
    void assignGpus();
    void countRunning();
    void plan();
    void passTurns(Time now);

    Machine machine_;
    std::unique_ptr<Policy> policy_;
    std::vector<int> domainSizes_;
    std::vector<Client> clients_; ///< By id.
    std::vector<State> states_;   ///< In step with clients_.
    RunningList cpu_;
    std::vector<Gpu> gpus_;
    std::vector<GpuTurns> turns_;
    PowerCap powerCap_;
    Power power_;
    double foreignLoad_ = 0;
    bool planIsStale_ = true;
    bool sharingGpu_ = false;
};

} // namespace aira::airad
