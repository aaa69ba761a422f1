#include "policies/policies.hpp"

namespace aira::airad {

bool gpuIsReserved(const Situation& situation, const Client& client) {
    return !client.highPriority && client.gpu != kNone && situation.gpus[client.gpu].running.highPriority > 0;
}

Grant Priority::grant(const Situation& situation, const Client& client) const {
    Grant grant = Naive::grant(situation, client);
    grant.gpuAllowed = !gpuIsReserved(situation, client);
    // The CPU can only be made dear, not forbidden: some kernels run nowhere else.
    if (!client.highPriority && situation.cpu.highPriority > 0)
        grant.cpuSlowdown = kKeepAway;
    return grant;
}

} // namespace aira::airad
