#include "policies/policies.hpp"

namespace aira::airad {

Grant shared(Grant grant, const Situation& situation, const Client& client) {
    const int length = situation.cpuLengthWith(client);
    grant.threads = (situation.cores + length - 1) / length;
    grant.sleepWhenCrowded = true;
    return grant;
}

Grant Share::grant(const Situation& situation, const Client& client) const {
    return shared(Static::grant(situation, client), situation, client);
}

} // namespace aira::airad
