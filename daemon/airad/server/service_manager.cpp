#include "server/service_manager.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>

#include <cstdlib>
#include <cstring>

namespace aira::airad {
namespace {

std::string pathOf(int socket) {
    sockaddr_un address{};
    socklen_t size = sizeof address;
    getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
    return {address.sun_path, strnlen(address.sun_path, sizeof address.sun_path)};
}

} // namespace

tl::expected<InheritedSockets, std::string> inheritSockets() {
    char** names = nullptr;
    const int count = sd_listen_fds_with_names(/*unset_environment=*/1, &names);
    if (count < 0)
        return tl::make_unexpected(std::string("cannot take the service manager's sockets: ") + std::strerror(-count));

    InheritedSockets sockets;
    std::string problem;
    for (int index = 0; index < count; ++index) {
        const int socket = SD_LISTEN_FDS_START + index;
        const std::string name = names[index];
        std::free(names[index]);
        if (name == "metrics" && !sockets.metrics && sd_is_socket(socket, AF_UNSPEC, SOCK_STREAM, 1) > 0) {
            sockets.metrics = protocol::Descriptor(socket);
        } else if (name != "metrics" && !sockets.clients && sd_is_socket(socket, AF_UNIX, SOCK_STREAM, 1) > 0) {
            sockets.clients = protocol::Descriptor(socket);
            sockets.path = pathOf(socket);
        } else {
            problem = "cannot use the service manager's socket '" + name +
                      "': airad takes one listening Unix stream socket, and one more that is named 'metrics'";
        }
    }
    std::free(names);
    if (!problem.empty())
        return tl::make_unexpected(problem);
    return sockets;
}

void notifyReady() {
    sd_notify(0, "READY=1");
}

void notifyReloading() {
    sd_notify(0, "RELOADING=1");
}

void notifyStopping() {
    sd_notify(0, "STOPPING=1");
}

void notifyAlive() {
    sd_notify(0, "WATCHDOG=1");
}

std::optional<std::chrono::microseconds> watchdogInterval() {
    std::uint64_t limit = 0;
    if (sd_watchdog_enabled(0, &limit) <= 0)
        return std::nullopt;
    return std::chrono::microseconds(limit / 2);
}

} // namespace aira::airad
