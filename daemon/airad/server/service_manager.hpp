/// What passes between the daemon and systemd. Without a service manager, nothing is inherited and nothing is sent.
#pragma once

#include "protocol/descriptor.hpp"

#include <tl/expected.hpp>

#include <chrono>
#include <optional>
#include <string>

namespace aira::airad {

/// Listening sockets that the manager keeps open across restarts of the daemon.
struct InheritedSockets {
    protocol::Descriptor clients;
    std::string path;             ///< Of `clients`.
    protocol::Descriptor metrics; ///< The one whose FileDescriptorName is `metrics`.
};

tl::expected<InheritedSockets, std::string> inheritSockets();

void notifyReady();
void notifyReloading();
void notifyStopping();
void notifyAlive();

/// How often notifyAlive() is due, if there is a watchdog.
std::optional<std::chrono::microseconds> watchdogInterval();

} // namespace aira::airad
