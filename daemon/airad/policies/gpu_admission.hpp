#pragma once

#include "aira/policy.hpp"

#include <map>
#include <vector>

namespace aira::airad {

/// Whom `auto` lets onto each GPU.
///
/// Clients are taken in the order of what they gain, counted double where their data is already resident. All that fit
/// in memory are admitted while the GPU has time to spare. Once it is busy, a client that gains less than half of what
/// the best one does would lower the machine's throughput, and runs on the CPU, unless the cores are so
/// crowded that it would crawl there. Each user's best client is exempt from
/// that rule, so that one user's programs cannot shut another's out.
class GpuAdmission {
public:
    GpuAdmission() = default;
    explicit GpuAdmission(const Situation& situation);

    [[nodiscard]] bool allowed(const Situation& situation, const Client& client) const;

    /// How many times longer the client's kernels take for sharing its GPU.
    [[nodiscard]] double slowdown(const Client& client) const;

private:
    void admit(std::vector<const Client*> candidates, std::uint64_t freeBytes, int onCpu);

    std::map<ClientId, bool> verdicts_;
    std::vector<double> duties_; ///< For each GPU, of the clients that are running on it.
};

} // namespace aira::airad
