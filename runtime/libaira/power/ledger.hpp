/// Learns what each activity draws from sensors that are far slower than launches. It does no I/O and reads no clock.
///
/// A reading covers a window in which several activities took turns. Each of them is corrected by the ratio of the
/// reading to what was expected, and the more so the more of the window it had. As the mix varies, the figures part.
#pragma once

#include "power/point.hpp"

#include <map>

namespace aira::power {

/// What the machine draws during one activity: a kernel run in one way, serial code, or rest.
struct Usage {
    Draw watts;      ///< An estimate at first.
    Draw observed{}; ///< For how many seconds each sensor has seen it.

    /// Whether both figures come from sensors. One that is 0 is that of a GPU which is not there.
    [[nodiscard]] bool isMeasured(Rail rail = Rail::Both) const;
};

/// Joules, from the sensors that answered.
struct Reading {
    std::optional<double> cpu;
    std::optional<double> gpu;
};

class Ledger {
public:
    /// `usage` must last until the window is closed.
    void charge(Usage& usage, double seconds);

    /// Of the window so far.
    [[nodiscard]] double seconds() const { return seconds_; }
    [[nodiscard]] Draw expectedJoules() const;

    /// Corrects the window's activities, and starts another. Returns its joules: as read, or else as expected.
    Draw close(const Reading& reading);

private:
    std::map<Usage*, double> charges_;
    double seconds_ = 0;
};

} // namespace aira::power
