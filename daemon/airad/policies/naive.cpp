#include "policies/policies.hpp"

namespace aira::airad {

Grant Naive::grant(const Situation& situation, const Client& client) const {
    Grant grant = Static::grant(situation, client);
    grant.boosted = client.highPriority;
    return grant;
}

} // namespace aira::airad
