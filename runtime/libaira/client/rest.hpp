/// The pauses between launches by which a program keeps to its part of the machine's power budget.
#pragma once

namespace aira::client {

/// The seconds of rest that the grant asks for each second of a launch.
void setRest(double rest);
/// If so, launches on a device must be waited for, or their time is not known.
bool mustRest();

/// Short rests are saved up, because threads spin for milliseconds before they sleep.
void restAfter(double launchSeconds);

/// Is no cancellation point, and ends early on a signal.
void sleepFor(double seconds);

} // namespace aira::client
