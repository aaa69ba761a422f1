#pragma once

#include "machine/process.hpp"
#include "scheduler/activity_meter.hpp"
#include "service/output.hpp"

namespace aira::airad {

/// The daemon's side of one client's lease: it samples the counters, and carries decisions out.
class Tenant {
public:
    static constexpr int kBoostedNice = -20;

    Tenant(ClientId id, Peer peer, std::shared_ptr<protocol::LeasePage> lease, Time now);

    [[nodiscard]] const Peer& peer() const { return peer_; }
    [[nodiscard]] const ActivityMeter& meter() const { return meter_; }
    [[nodiscard]] bool awake() const { return awake_; }
    [[nodiscard]] ClientDetails details() const;

    /// Why the latest change of nice value failed; else empty.
    [[nodiscard]] const std::string& reniceError() const { return reniceError_; }

    [[nodiscard]] bool isBoosted() const { return boosted_ && reniceError_.empty(); }

    void wake(Time now);

    /// Samples the counters and beats the heart. A client that is on no running list any more falls asleep.
    void sample(const Machine& machine, Time now);

    struct Health {
        bool gone = false;
        double cpuSeconds = 0; ///< Since the previous examination, leaving out niced work as the load meter does.
    };

    /// Asks the kernel about the process, which its socket cannot tell: it may be stopped, or be dead while a child
    /// holds the socket open. A stopped client falls asleep.
    Health examine(Time now);
    [[nodiscard]] Time examinedAt() const { return examinedAt_; }

    void carryOut(const Decision& decision, const Machine& machine, const std::string& policy);

private:
    bool fallAsleep();
    void setBoosted(bool boosted);

    ClientId id_;
    Peer peer_;
    std::shared_ptr<protocol::LeasePage> lease_;
    ActivityMeter meter_;
    ProcessSample process_;
    Time examinedAt_;
    int ownNice_;
    std::uint64_t launches_ = 0;
    std::uint32_t sequence_ = 0;
    bool awake_ = true;
    bool boosted_ = false;
    bool passive_ = false;
    std::string reniceError_;
};

} // namespace aira::airad
