#include "daemon_status.hpp"
#include "doctor/checks.hpp"
#include "protocol/socket_path.hpp"
#include "text.hpp"

#include <unistd.h>

#include <cerrno>

namespace aira::doctor {

Findings checkDaemon() {
    const auto sockets = protocol::clientSockets(protocol::SocketEnvironment::current());
    if (sockets.empty())
        return {{Verdict::Note, "daemon", "AIRA_SOCKET is off", "Unset it to share the machine with other programs."}};
    const auto status = cli::DaemonStatus::fetch();
    if (status)
        return {{Verdict::Fine, "daemon",
                 cli::formatted("pid %d, policy %s, %s, %s", status->pid, status->policy.c_str(),
                                cli::counted(status->cores, "core", "cores").c_str(),
                                cli::counted(status->gpus.size(), "GPU", "GPUs").c_str()),
                 ""}};

    for (const protocol::SocketChoice& socket : sockets) {
        if (access(socket.path.c_str(), W_OK) == 0)
            return {{Verdict::Broken, "daemon", status.error(),
                     "Restart it: sudo systemctl restart airad, or end your own airad and start it again."}};
        if (errno == EACCES)
            return {{Verdict::Broken, "daemon", "this user may not connect to " + socket.path,
                     "Ask the administrator for write access to the socket, and search access to its folders."}};
    }
    return {{Verdict::Note, "daemon", "none runs, so each program acts as if it were alone",
             "sudo systemctl enable --now airad.socket, or run airad yourself."}};
}

} // namespace aira::doctor
