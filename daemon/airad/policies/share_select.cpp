#include "policies/policies.hpp"

namespace aira::airad {

Grant ShareSelect::grant(const Situation& situation, const Client& client) const {
    return shared(Select::grant(situation, client), situation, client);
}

} // namespace aira::airad
