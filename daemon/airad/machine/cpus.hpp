#pragma once

#include "protocol/lease.hpp"

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

namespace aira::airad {

struct CpuQuota {
    double cores = 0;
    std::string group; ///< The folder of the cgroup that sets it.
};

/// The tightest quota of a process's cgroups and their ancestors, in version 1 or 2 of the hierarchy.
/// `membership` is the text of its /proc/PID/cgroup.
std::optional<CpuQuota> cpuQuota(std::string_view membership, const std::string& root = "/sys/fs/cgroup");

/// The processor time that a process can really have, which in a container is far less than the machine's.
struct CpuAllowance {
    protocol::CpuMask mask{};
    int maskSize = 0;
    int cores = 0;              ///< The lesser of the mask and the quota, rounded up.
    std::uint64_t identity = 0; ///< The same for processes that draw on the same allowance.
};

std::optional<CpuAllowance> cpuAllowance(pid_t process);

} // namespace aira::airad
