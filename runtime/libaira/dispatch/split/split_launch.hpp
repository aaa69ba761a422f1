#pragma once

#include "dispatch/placement/timings.hpp"
#include "dispatch/split/split.hpp"

namespace aira {

/// A Split, with what placement and the trace need to hear when it ends. It lives from one call of the stub to the
/// next.
class SplitLaunch {
public:
    /// `advised` is the launch's size, if placement chose this.
    SplitLaunch(Binding& binding, Offload whole, const aira_loop& loop, int team, const Split::Terms& terms,
                std::string reason, std::optional<placement::Size> advised);

    Split::Step next(const aira_loop& loop);
    [[nodiscard]] int threadsOfCpu() const { return split_.threadsOfCpu(); }

private:
    void writeTrace(const aira_site& site) const;

    Binding& binding_;
    const int team_;
    const std::string reason_;
    const std::optional<placement::Size> advised_;
    const double start_ = memory::now();
    Split split_;
};

} // namespace aira
