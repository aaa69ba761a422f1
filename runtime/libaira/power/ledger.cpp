#include "power/ledger.hpp"

#include <algorithm>
#include <cmath>

namespace aira::power {
namespace {

constexpr double kEnoughSeconds = 0.1;
constexpr double kMemorySeconds = 2;
constexpr double kLargestCorrection = 8; // A counter that has stuck or jumped must not wipe a figure out.

} // namespace

bool Usage::isMeasured(Rail rail) const {
    return (rail == Rail::Gpu || observed.cpu >= kEnoughSeconds) &&
           (rail == Rail::Cpu || observed.gpu >= kEnoughSeconds || watts.gpu == 0);
}

void Ledger::charge(Usage& usage, double seconds) {
    if (seconds <= 0)
        return;
    charges_[&usage] += seconds;
    seconds_ += seconds;
}

Draw Ledger::expectedJoules() const {
    Draw joules;
    for (const auto& [usage, seconds] : charges_) {
        joules.cpu += usage->watts.cpu * seconds;
        joules.gpu += usage->watts.gpu * seconds;
    }
    return joules;
}

Draw Ledger::close(const Reading& reading) {
    Draw joules = expectedJoules();
    for (const auto& [rail, read] : {std::pair(&Draw::cpu, reading.cpu), std::pair(&Draw::gpu, reading.gpu)}) {
        if (!read || joules.*rail <= 0)
            continue;
        const double ratio = std::clamp(*read / joules.*rail, 1 / kLargestCorrection, kLargestCorrection);
        for (const auto& [usage, seconds] : charges_) {
            double& observed = usage->observed.*rail;
            const double trust = seconds / (seconds + std::min(observed, kMemorySeconds));
            usage->watts.*rail *= std::lerp(1.0, ratio, std::min(trust, seconds / seconds_));
            observed += seconds;
        }
        joules.*rail = *read;
    }
    charges_.clear();
    seconds_ = 0;
    return joules;
}

} // namespace aira::power
