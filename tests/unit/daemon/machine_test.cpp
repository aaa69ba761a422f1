#include "machine/gpus.hpp"
#include "machine/load_meter.hpp"
#include "machine/process.hpp"
#include "machine/topology.hpp"
#include "protocol/gpu_uuid.hpp"
#include "temporary_folder.hpp"

#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace aira::airad {
namespace {

TEST(CpuQuota, IsTheTightestOfACgroupAndItsAncestors) {
    const TemporaryFolder root;
    root.write("a/cpu.max", "250000 100000\n");
    root.write("a/b/cpu.max", "max 100000\n");
    root.write("a/b/c:d/cpu.max", "400000 100000\n");
    const CpuQuota quota = cpuQuota("0::/a/b/c:d\n", root.path()).value();
    EXPECT_EQ(quota.cores, 2.5);
    EXPECT_EQ(quota.group, root.path() + "/a");
    EXPECT_FALSE(cpuQuota("0::/other\n", root.path()));
    EXPECT_FALSE(cpuQuota("nonsense", root.path()));
}

TEST(CpuQuota, IsFoundInAVersionOneContainer) {
    const TemporaryFolder root;
    root.write("cpu/cpu.cfs_quota_us", "150000\n");
    root.write("cpu/cpu.cfs_period_us", "50000\n");
    EXPECT_EQ(cpuQuota("3:cpuset:/x\n2:cpu,cpuacct:/docker/1\n", root.path()).value().cores, 3);
    EXPECT_FALSE(cpuQuota("3:cpuset:/x\n", root.path()));
    root.write("cpu/cpu.cfs_quota_us", "-1\n");
    EXPECT_FALSE(cpuQuota("2:cpu:/\n", root.path()));
}

TEST(Topology, DomainsFollowCachesAndNodesWithinTheMask) {
    setenv("HWLOC_SYNTHETIC", "node:2 l3:2 core:4 pu:1", 1);
    EXPECT_EQ(findDomains({0x0f3f}), (std::vector<protocol::CpuMask>{{0x000f}, {0x0030}, {0x0f00}}));
    unsetenv("HWLOC_SYNTHETIC");
}

TEST(Gpus, AreListedByUuidAndABrokenOneIsLeftOut) {
    const Gpus gpus(FAKE_NVML);
    ASSERT_EQ(gpus.descriptions().size(), 2U);
    EXPECT_EQ(protocol::formatUuid(gpus.descriptions()[1].uuid), "GPU-0123abcd-0000-1111-2222-000000000002");
    EXPECT_EQ(gpus.descriptions()[1].uuid[2], 0xab);
    EXPECT_EQ(gpus.freeBytes(), (std::vector<std::uint64_t>{100, 102}));
    EXPECT_TRUE(Gpus("no-such-library.so").descriptions().empty());
    EXPECT_FALSE(protocol::parseUuid("GPU-0123"));
    EXPECT_FALSE(protocol::parseUuid("GPU-0123abcd-0000-1111-2222-00000000000x"));
}

TEST(LoadMeter, CountsOnlyOurCpusAndOnlyWorkThatIsNotNiced) {
    const char* stat = "cpu  9 9 9 9\ncpu0 100 700 50 9\ncpu1 900 0 0 9\ncpu2 50 0 0 9\nintr 5\n";
    EXPECT_DOUBLE_EQ(busySeconds(stat, {0b101}), 200.0 / sysconf(_SC_CLK_TCK));
}

TEST(LoadMeter, LeavesOutClientsAndLoadThatFitsOnSpareCpus) {
    LoadMeter meter;
    meter.restart(100);
    EXPECT_NEAR(meter.measure(180, 50, 10, 0), 3, 1e-6);
    EXPECT_NEAR(meter.measure(260, 50, 10, 2), 1, 1e-6);
}

TEST(Process, IsSeenToStopAndToEndWhateverItsName) {
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_NAME, "a) Z (b");
        raise(SIGSTOP);
        _exit(0);
    }
    siginfo_t info{};
    waitid(P_PID, child, &info, WSTOPPED);
    EXPECT_EQ(sampleProcess(child).state, ProcessState::Stopped);
    EXPECT_EQ(sampleProcess(child).command, "a) Z (b");
    EXPECT_FALSE(renice({child, geteuid() + 1, {}}, 19)) << "the pid is not that user's";
    EXPECT_TRUE(renice({child, geteuid(), {}}, 19));
    EXPECT_EQ(sampleProcess(child).nice, 19);

    kill(child, SIGKILL);
    waitid(P_PID, child, &info, WEXITED | WNOWAIT);
    EXPECT_EQ(sampleProcess(child).state, ProcessState::Gone) << "a zombie";
    waitid(P_PID, child, &info, WEXITED);
    EXPECT_EQ(sampleProcess(child).state, ProcessState::Gone);
    EXPECT_EQ(sampleProcess(getpid()).state, ProcessState::Alive);
}

} // namespace
} // namespace aira::airad
