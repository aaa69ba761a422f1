#include "policies/policies.hpp"

namespace aira::airad {

Grant Select::grant(const Situation& situation, const Client& client) const {
    Grant grant = Static::grant(situation, client);
    grant.cpuSlowdown = situation.cpuLengthWith(client);
    grant.gpuSlowdown = situation.gpuLengthWith(client);
    return grant;
}

} // namespace aira::airad
