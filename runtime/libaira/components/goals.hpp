/// Brings components under the process's goal, as dispatch/tuning does kernels. Without a goal, these do nothing.
#pragma once

namespace aira::components {

bool hasGoal();
/// Whether anything but time counts.
bool weighsPower();

/// The time in which the host would have to do a call for the goal to like it as much as the device's `deviceSeconds`.
double weighedDeviceSeconds(const char* component, double deviceSeconds, double hostSeconds);

/// After a call: charges its energy, warns if the goal keeps being missed, and rests for as long as that asks.
void keepToGoal(const char* component, bool onDevice, double seconds);

} // namespace aira::components
