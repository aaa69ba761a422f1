/// What the counted loops round a launch say of the savings to come.
#pragma once

#include "dispatch/placement/placer.hpp"

namespace aira::placement {

/// No hiccup explains a time of this many seconds.
inline constexpr double kBeyondDoubt = 0.05;
/// Of a touch by the host, without its copy: the signal, the wait and the changes of protection.
inline constexpr double kFaultSeconds = 25e-6;

/// Savings forgone, as evidence of more.
struct Prospect {
    double behind = 0; ///< From before the present loop, which may or may not come again.
    double ahead = 0;  ///< What the rest of that loop would save.
};

Prospect prospectOf(const Forgone& forgone, const Conditions& conditions);

/// The savings of the launches after this one.
struct Foresight {
    double likely = 0;
    double sure = 0; ///< What more than one piece of evidence bears out.
};

/// For a launch that would save `gain`, in a group that has `forgone` so much.
Foresight foresee(const SizeTimings& timings, Size size, const Conditions& conditions, const Decision& decision,
                  double gain, const Forgone& forgone);

/// Sets the toll of a kernel that has never run on the GPU, by what else its loop holds.
void suspectToll(KernelTimings& learned, const SizeTimings& timings, const Conditions& conditions, double cpuSeconds);

} // namespace aira::placement
