#include "policies/policies.hpp"

namespace aira::airad {

Grant PriorityShare::grant(const Situation& situation, const Client& client) const {
    const Grant grant = Priority::grant(situation, client);
    return client.highPriority ? grant : shared(grant, situation, client);
}

} // namespace aira::airad
