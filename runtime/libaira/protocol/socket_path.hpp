/// Where airad listens unless it is told.
#pragma once

#include <sys/types.h>
#include <sys/un.h>

#include <tl/expected.hpp>

#include <string>
#include <vector>

namespace aira::protocol {

inline constexpr const char* kSystemSocket = "/run/aira/airad.sock";

/// What decides a process's sockets.
struct SocketEnvironment {
    std::string airaSocket;       ///< AIRA_SOCKET
    std::string runtimeDirectory; ///< XDG_RUNTIME_DIR
    uid_t user = 0;

    static SocketEnvironment current();
};

struct SocketChoice {
    std::string path;
    bool named = false; ///< By the user. At any other path, only root's daemon or the user's own is believed.
};

std::string userSocket(const SocketEnvironment& environment);

/// What a client tries, in order: AIRA_SOCKET alone (nothing if it is `off`), or the system's and then the user's.
std::vector<SocketChoice> clientSockets(const SocketEnvironment& environment);

/// AIRA_SOCKET, else the system's socket for root and the user's for anyone else.
std::string daemonSocket(const SocketEnvironment& environment);

/// Refuses a path that the kernel would cut short.
tl::expected<sockaddr_un, std::string> socketAddress(const std::string& path);

} // namespace aira::protocol
