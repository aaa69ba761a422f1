#include "policies/policies.hpp"

namespace aira::airad {

Grant Static::grant(const Situation& situation, const Client& /*client*/) const {
    return {.threads = situation.cores};
}

} // namespace aira::airad
