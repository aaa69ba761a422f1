#include "machine/cpus.hpp"

#include "machine/kernel_file.hpp"

#include <sched.h>

#include <cmath>
#include <sstream>

namespace aira::airad {
namespace {

/// "max 100000" and "-1 100000" both say that there is no quota.
std::optional<double> quotaOf(const std::string& folder) {
    std::string text = readKernelFile(folder + "/cpu.max");
    if (text.empty())
        text = readKernelFile(folder + "/cpu.cfs_quota_us") + " " + readKernelFile(folder + "/cpu.cfs_period_us");
    double quota = 0;
    double period = 0;
    std::istringstream(text) >> quota >> period;
    return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

} // namespace

std::optional<CpuQuota> cpuQuota(std::string_view membership, const std::string& root) {
    std::optional<CpuQuota> tightest;
    std::istringstream lines{std::string(membership)};
    std::string number;
    std::string controllers;
    std::string group;
    while (std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group)) {
        const bool unified = controllers.empty();
        if (!unified && ("," + controllers + ",").find(",cpu,") == std::string::npos)
            continue;
        if (!group.starts_with('/') || group.starts_with("/..")) // Outside our cgroup namespace.
            continue;
        // A container often has its own cgroup mounted as the root, and then only the last step finds anything.
        for (bool more = true; more;) {
            const std::string folder = (unified ? root : root + "/cpu") + group;
            if (const auto cores = quotaOf(folder); cores && (!tightest || *cores < tightest->cores))
                tightest = {*cores, folder};
            more = !group.empty();
            if (more)
                group.erase(group.rfind('/'));
        }
    }
    return tightest;
}

std::optional<CpuAllowance> cpuAllowance(pid_t process) {
    cpu_set_t set;
    if (process <= 0 || sched_getaffinity(process, sizeof set, &set) != 0)
        return std::nullopt;
    CpuAllowance allowance{std::bit_cast<protocol::CpuMask>(set), CPU_COUNT(&set), CPU_COUNT(&set)};
    std::string identity(reinterpret_cast<const char*>(&set), sizeof set);
    const auto quota = cpuQuota(readKernelFile("/proc/" + std::to_string(process) + "/cgroup"));
    if (quota && quota->cores < allowance.cores) {
        allowance.cores = static_cast<int>(std::ceil(quota->cores));
        identity = quota->group;
    }
    allowance.identity = std::hash<std::string>{}(identity);
    return allowance;
}

} // namespace aira::airad
