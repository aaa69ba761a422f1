#pragma once

#include "aira/policy.hpp"

namespace aira::airad {

/// Holds the machine's average power to a budget by one lever, which narrows every grant alike: fewer threads, and
/// pauses between launches for the teams that cannot shrink and for the GPU. It changes no setting of the hardware.
class PowerCap {
public:
    /// 0 is no budget.
    void setBudget(double watts);
    [[nodiscard]] double budget() const { return budget_; }

    /// The machine has drawn `watts` for `seconds`.
    void observe(double watts, double seconds);

    [[nodiscard]] Grant narrowed(Grant grant) const;
    /// As LeaseGrant::rest.
    [[nodiscard]] double rest() const { return 1 / level_ - 1; }

private:
    double budget_ = 0;
    double level_ = 1;
};

} // namespace aira::airad
