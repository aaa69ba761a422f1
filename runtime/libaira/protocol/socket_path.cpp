#include "protocol/socket_path.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>

namespace aira::protocol {
namespace {

constexpr const char* kNoSocket = "off";

std::string variable(const char* name) {
    const char* value = secure_getenv(name);
    return value != nullptr ? value : "";
}

} // namespace

SocketEnvironment SocketEnvironment::current() {
    return {variable("AIRA_SOCKET"), variable("XDG_RUNTIME_DIR"), geteuid()};
}

std::string userSocket(const SocketEnvironment& environment) {
    if (environment.runtimeDirectory.starts_with('/'))
        return environment.runtimeDirectory + "/aira/airad.sock";
    return "/tmp/aira-" + std::to_string(environment.user) + "/airad.sock";
}

std::vector<SocketChoice> clientSockets(const SocketEnvironment& environment) {
    if (environment.airaSocket == kNoSocket)
        return {};
    if (!environment.airaSocket.empty())
        return {{environment.airaSocket, true}};
    return {{kSystemSocket, false}, {userSocket(environment), false}};
}

std::string daemonSocket(const SocketEnvironment& environment) {
    if (!environment.airaSocket.empty() && environment.airaSocket != kNoSocket)
        return environment.airaSocket;
    return environment.user == 0 ? kSystemSocket : userSocket(environment);
}

tl::expected<sockaddr_un, std::string> socketAddress(const std::string& path) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    constexpr std::size_t kLongest = sizeof address.sun_path - 1;
    if (path.empty())
        return tl::make_unexpected("the socket's path is empty");
    if (path.size() > kLongest)
        return tl::make_unexpected("the path is too long for a socket: " + std::to_string(path.size()) +
                                   " bytes, of at most " + std::to_string(kLongest));
    path.copy(address.sun_path, kLongest);
    return address;
}

} // namespace aira::protocol
