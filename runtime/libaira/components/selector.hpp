/// Chooses among the variants of one component. It does no I/O and reads no clock.
///
/// What is paid once, such as starting a library or moving data that will stay, is weighed as in placement/placer.hpp:
/// a variant that is quicker apart from that gets the call when the savings forgone have come to as much. That price
/// doubles for as long as paying it brings no further calls. A variant that has not been measured on calls of this kind
/// is tried when it might win, as far as a twentieth of the time allows.
#pragma once

#include "components/time_model.hpp"

#include <span>

namespace aira::components {

struct Option {
    TimeModel::Estimate estimate; ///< With the transfers that recur.
    double once = 0;
};

class Selector {
public:
    struct Choice {
        std::size_t option = 0;
        bool trial = false;
    };

    /// Needs at least one option.
    Choice choose(std::span<const Option> options);
    /// `seconds` is all that the last choice took.
    void ran(double seconds);
    /// The last choice, which was no trial, stands for `calls` more that take `seconds` each.
    void repeat(int calls, double seconds);

private:
    double forgone_ = 0;
    double lastForgone_ = 0;
    double markUp_ = 1;
    std::size_t paidFor_ = 0;
    double allowance_ = 0;   ///< What trials may still lose.
    double bestSeconds_ = 0; ///< While a trial runs.
};

} // namespace aira::components
