/// What the kernel says about other processes. A pid of 0 is a process outside our pid namespace.
#pragma once

#include <sys/types.h>

#include <tl/expected.hpp>

#include <optional>
#include <string>
#include <vector>

namespace aira::airad {

struct Peer {
    pid_t pid = 0;
    uid_t user = 0;
    std::vector<gid_t> groups;
};

/// Who connected to the other end of `socket`.
std::optional<Peer> peerOf(int socket);

enum class ProcessState { Alive, Stopped, Gone };

struct ProcessSample {
    ProcessState state = ProcessState::Alive; ///< Also where /proc hides it from us.
    double cpuSeconds = 0;
    int nice = 0;
    std::string command;
};

ProcessSample sampleProcess(pid_t pid);

/// Sets the nice value of every thread. It refuses a pid that has since passed to another user's process.
tl::expected<void, std::string> renice(const Peer& peer, int nice);

} // namespace aira::airad
