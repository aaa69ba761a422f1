/// Holds the average power to a goal's limits by rests between launches. It does no I/O and reads no clock.
///
/// Each limit has an account, into which time pays its watts and from which the machine draws. What is drawn is entered
/// as expected at first, and put right when a sensor has been read. So the average is the sensor's, however wrong the
/// expectations are.
#pragma once

#include "power/point.hpp"

namespace aira::power {

class Pacer {
public:
    /// A correction takes no time, and can be negative.
    void enter(const Goal& goal, double seconds, Draw joules);

    /// How long to rest after a launch of `seconds`. The caller enters the rest like any other activity.
    double rest(const Judge& judge, double seconds);
    /// Whether a rest that has begun is still of use.
    [[nodiscard]] bool isInDebt(const Judge& judge) const;

private:
    std::vector<double> balances_; ///< In joules, for each limit.
    double allowedRest_ = 0;       ///< What limits of higher rank have left over since the last rest.
};

} // namespace aira::power
