#include "policies/registry.hpp"
#include "simulator.hpp"

#include <gtest/gtest.h>

namespace aira::airad {
namespace {

constexpr std::uint64_t kGiB = std::uint64_t{1} << 30;
constexpr Usage kOnCpu{.onCpu = true};
constexpr Usage kOnGpu{.onGpu = true, .gpuDuty = 1, .gpuGain = 10, .openedGpu = 0};

/// The decisions for `clients`, in their order.
std::vector<Decision> decide(const std::string& policy, const Machine& machine, std::vector<Client> clients,
                             Load load = {}) {
    Scheduler scheduler(machine, std::move(makePolicy(policy).value()));
    for (ClientId id = 0; id < clients.size(); ++id) {
        clients[id].id = id;
        scheduler.join(clients[id]);
        scheduler.observe(id, clients[id].usage, clients[id].usage.onGpu);
    }
    scheduler.observe(std::move(load));
    std::vector<Decision> decisions;
    for (const ClientId id : scheduler.decide({}))
        decisions.push_back(scheduler.decision(id));
    return decisions;
}

std::vector<int> threads(const std::vector<Decision>& decisions) {
    std::vector<int> counts;
    counts.reserve(decisions.size());
    for (const Decision& decision : decisions)
        counts.push_back(decision.grant.threads);
    return counts;
}

Client regular(Usage usage, std::uint32_t user = 0) {
    return {.user = user, .usage = usage};
}

Client high(Usage usage) {
    return {.highPriority = true, .usage = usage};
}

constexpr Grant kEverything{.threads = 16, .longLaunchThreads = 16};
const Machine kMachine = makeMachine(16, 1);
const std::vector<Client> kMix{regular(kOnCpu), regular(kOnCpu), regular(kOnCpu), regular(kOnGpu), regular({})};

TEST(Policies, StaticIgnoresEveryoneElse) {
    for (const Decision& decision : decide("static", kMachine, kMix)) {
        EXPECT_EQ(decision.grant, kEverything);
        EXPECT_FALSE(decision.passive);
    }
}

TEST(Policies, ShareRoundsUpAndCountsANewcomer) {
    const auto decisions = decide("share", kMachine, kMix);
    EXPECT_EQ(threads(decisions), (std::vector{6, 6, 6, 4, 4}));
    EXPECT_TRUE(decisions[0].passive) << "18 threads on 16 cores";
    EXPECT_EQ(decisions[0].grant.cpuSlowdown, 1);
    EXPECT_FALSE(decide("share", kMachine, {regular(kOnCpu), regular(kOnCpu)})[0].passive);
}

TEST(Policies, ATeamThatCannotShrinkMakesEveryoneSleep) {
    const Usage fixed{.onCpu = true, .teamWanted = 16, .teamUsed = 16};
    for (const Decision& decision : decide("share", kMachine, {regular(kOnCpu), regular(fixed)}))
        EXPECT_TRUE(decision.passive);
}

TEST(Policies, SelectWeighsEachDeviceByItsRunningListWithThisKernel) {
    for (const auto& [policy, cores] : {std::pair("select", 16), std::pair("share+select", 6)}) {
        const auto decisions = decide(policy, kMachine, kMix);
        const auto slowdowns = [&](int i) {
            return std::pair(decisions[i].grant.cpuSlowdown, decisions[i].grant.gpuSlowdown);
        };
        EXPECT_EQ(slowdowns(0), std::pair(3.0, 2.0));
        EXPECT_EQ(slowdowns(3), std::pair(4.0, 1.0));
        EXPECT_EQ(slowdowns(4), std::pair(4.0, 2.0));
        EXPECT_EQ(decisions[0].grant.threads, cores);
    }
}

TEST(Policies, NaiveOnlyBoosts) {
    const auto decisions = decide("naive", kMachine, {high(kOnGpu), regular(kOnCpu)});
    EXPECT_EQ(decisions[0].grant, (Grant{.threads = 16, .longLaunchThreads = 16, .boosted = true}));
    EXPECT_EQ(decisions[1].grant, kEverything);
}

TEST(Policies, PriorityReservesTheDeviceInUse) {
    const auto withHigh = [](Usage usage) { return decide("priority", kMachine, {high(usage), regular(kOnCpu)}); };
    EXPECT_EQ(withHigh(kOnGpu)[0].grant, (Grant{.threads = 16, .longLaunchThreads = 16, .boosted = true}));
    EXPECT_EQ(withHigh(kOnGpu)[1].grant, (Grant{.threads = 16, .longLaunchThreads = 16, .gpuAllowed = false}));
    EXPECT_EQ(withHigh(kOnCpu)[1].grant, (Grant{.threads = 16, .longLaunchThreads = 16, .cpuSlowdown = kKeepAway}));
    EXPECT_EQ(withHigh({})[1].grant, kEverything);
}

TEST(Policies, PriorityShareGivesTheHighPriorityClientEveryCore) {
    EXPECT_EQ(threads(decide("priority+share", kMachine, {high(kOnCpu), regular(kOnCpu), regular(kOnCpu)})),
              (std::vector{16, 6, 6}));
}

TEST(Policies, AnUnknownOneIsNamed) {
    EXPECT_NE(makePolicy("fastest").error().find("'fastest'"), std::string::npos);
}

TEST(Auto, GivesAwayTheCoresThatAClientCannotUse) {
    EXPECT_EQ(threads(decide("auto", kMachine, {regular({.onCpu = true, .teamWanted = 2}), regular(kOnCpu)}))[1], 14);
    EXPECT_EQ(threads(decide("auto", kMachine, {regular({.onCpu = true, .cpuDuty = 0}), regular(kOnCpu)}))[1], 15);
}

TEST(Auto, IsFairBetweenUsersBeforeClients) {
    std::vector clients(4, regular(kOnCpu, 1));
    clients.push_back(regular(kOnCpu, 2));
    EXPECT_EQ(threads(decide("auto", kMachine, clients)), (std::vector{2, 2, 2, 2, 8}));
}

TEST(Auto, MakesRoomForForeignLoadButKeepsAShare) {
    const auto under = [](double load) { return decide("auto", kMachine, {regular(kOnCpu)}, {load, {}})[0]; };
    EXPECT_EQ(under(0.3).grant.threads, 16);
    EXPECT_FALSE(under(0.3).passive);
    EXPECT_EQ(under(3.9).grant.threads, 12);
    EXPECT_EQ(under(16).grant.threads, 8);
    EXPECT_TRUE(under(16).passive);
}

TEST(Auto, DividesAConfinementBetweenThoseInIt) {
    const Client confined{.confinedTo = 4, .confinement = 9, .usage = kOnCpu};
    EXPECT_EQ(threads(decide("auto", kMachine, {confined, confined})), (std::vector{2, 2}));
}

TEST(Auto, LongLaunchesTakeEveryCoreUnlessAHighPriorityClientRuns) {
    EXPECT_EQ(decide("auto", kMachine, {regular(kOnCpu), regular(kOnCpu)})[1].grant.longLaunchThreads, 16);
    const auto decisions = decide("auto", kMachine, {high(kOnCpu), regular(kOnCpu)});
    EXPECT_EQ(threads(decisions), (std::vector{16, 1}));
    EXPECT_EQ(decisions[1].grant.longLaunchThreads, 1);
}

TEST(Auto, AHighPriorityClientOutranksACrowdOfRegularOnesOnly) {
    const auto alone = decide("auto", kMachine, {high(kOnCpu), regular(kOnCpu)});
    EXPECT_TRUE(alone[0].passive && alone[0].outranks);
    EXPECT_FALSE(alone[1].outranks);
    const Usage fixed{.onCpu = true, .teamWanted = 16, .teamUsed = 16};
    EXPECT_FALSE(decide("auto", kMachine, {high(kOnCpu), high(fixed)})[0].outranks);
}

TEST(Auto, NoOtherStartsTheGpuWhileAHighPriorityClientMay) {
    const auto allowed = [](Usage urgent, Usage other) {
        return decide("auto", kMachine, {high(urgent), regular(other)})[1].grant.gpuAllowed;
    };
    const Usage gains{.onCpu = true, .teamWanted = 16, .gpuGain = 20};
    EXPECT_FALSE(allowed(gains, gains));
    EXPECT_FALSE(allowed(kOnCpu, gains)) << "it has yet to launch";
    EXPECT_TRUE(allowed(gains, kOnGpu)) << "the other has started already";
    EXPECT_TRUE(allowed({.onCpu = true, .teamWanted = 16}, gains)) << "it has no use for a GPU";
    EXPECT_TRUE(allowed({}, gains)) << "it is idle";
}

TEST(Auto, TellsEachClientHowLongTheQueueToStartTheGpuIs) {
    const auto slowdowns = [](std::size_t starting) {
        std::vector<Client> clients(starting, regular({.startingGpu = true}));
        clients.push_back(regular(kOnCpu));
        const auto decisions = decide("auto", kMachine, clients);
        return std::pair(decisions.front().grant.gpuStartSlowdown, decisions.back().grant.gpuStartSlowdown);
    };
    EXPECT_EQ(slowdowns(1), std::pair(1.0, 1.5));
    EXPECT_EQ(slowdowns(5), std::pair(3.0, 3.5));
    EXPECT_EQ(slowdowns(500), std::pair(9.0, 9.0)) << "false claims must not keep long programs off the GPU";
}

TEST(Auto, ThoseWhoAreStartingTheGpuGetTheCoresThatAreLeft) {
    const Client starting = regular({.onCpu = true, .teamWanted = 16, .startingGpu = true});
    const Client small = regular({.onCpu = true, .teamWanted = 4});
    EXPECT_EQ(threads(decide("auto", kMachine, {starting, starting})), (std::vector{8, 8}));
    EXPECT_EQ(threads(decide("auto", kMachine, {starting, starting, regular(kOnCpu), regular({})})),
              (std::vector{1, 1, 16, 8}));
    EXPECT_EQ(threads(decide("auto", kMachine, {starting, starting, small})).front(), 6);
    EXPECT_EQ(threads(decide("auto", kMachine, {high(starting.usage), regular(kOnCpu)})), (std::vector{16, 1}));
}

TEST(Auto, OnlyALoneHighPriorityTeamInACrowdSpreads) {
    const auto crowd = decide("auto", kMachine, {high(kOnCpu), regular(kOnCpu)});
    EXPECT_TRUE(crowd[0].spreads);
    EXPECT_FALSE(crowd[1].spreads);
    EXPECT_FALSE(decide("auto", kMachine, {high(kOnCpu)})[0].spreads);
    EXPECT_FALSE(decide("auto", kMachine, {high(kOnCpu), high(kOnCpu), regular(kOnCpu)})[0].spreads);
}

TEST(Auto, ABoundTeamIsNotConfinedToItsFirstThreadsPlace) {
    Client client = regular({.onCpu = true, .teamWanted = 12, .threadsAreBound = true});
    client.confinedTo = 1;
    EXPECT_EQ(threads(decide("auto", kMachine, {client})), std::vector{12});
    client.usage.threadsAreBound = false;
    EXPECT_EQ(threads(decide("auto", kMachine, {client})), std::vector{1});
}

TEST(Auto, KeepsEachTeamInADomainOfItsOwn) {
    const Machine machine = makeMachine(16, 0, 2);
    const auto two = decide("auto", machine, {regular(kOnCpu), regular(kOnCpu)});
    EXPECT_EQ(two[0].grant.domain, 0);
    EXPECT_EQ(two[1].grant.domain, 1);
    EXPECT_EQ(decide("auto", machine, {regular(kOnCpu)})[0].grant.domain, kNone);
    EXPECT_EQ(decide("auto", machine, {regular({.onCpu = true, .teamWanted = 2}), regular(kOnCpu)})[1].grant.domain,
              kNone);
}

TEST(Auto, GivesABusyGpuToThoseWhoGainMost) {
    const auto allowed = [](Usage incumbent, const Client& other) {
        return decide("auto", kMachine, {regular(incumbent), other})[1].grant.gpuAllowed;
    };
    const Usage modest{.onCpu = true, .gpuGain = 3};
    Usage light = kOnGpu;
    light.gpuDuty = 0.2;
    EXPECT_FALSE(allowed(kOnGpu, regular(modest)));
    EXPECT_TRUE(allowed(light, regular(modest))) << "the GPU has time to spare";
    EXPECT_TRUE(allowed(kOnGpu, regular(modest, 2))) << "another user's best";
    EXPECT_TRUE(allowed(kOnGpu, regular({.onCpu = true, .gpuGain = 3, .residentBytes = kGiB})));
    const Client crowd = regular({.onCpu = true});
    EXPECT_TRUE(decide("auto", kMachine, {regular(kOnGpu), regular(modest), crowd, crowd})[1].grant.gpuAllowed)
        << "the cores are crowded too";
}

TEST(Auto, AdmitsOnlyWhatFitsInFreeMemory) {
    const auto needing = [](double gain, std::uint64_t resident) {
        return regular({.onCpu = true, .gpuGain = gain, .deviceBytes = 6 * kGiB, .residentBytes = resident});
    };
    const auto decisions =
        decide("auto", kMachine, {needing(5, 0), needing(9, 0), needing(2, 6 * kGiB)}, {0, {8 * kGiB}});
    EXPECT_FALSE(decisions[0].grant.gpuAllowed);
    EXPECT_TRUE(decisions[1].grant.gpuAllowed);
    EXPECT_TRUE(decisions[2].grant.gpuAllowed);
}

TEST(Auto, HeavyGpuUsersTakeTurnsAndLightOnesNeverWait) {
    Usage light = kOnGpu;
    light.gpuDuty = 0.05;
    const auto decisions = decide("auto", kMachine, {regular(kOnGpu), regular(kOnGpu), regular(light)});
    EXPECT_NE(decisions[0].gpuClosed, decisions[1].gpuClosed);
    EXPECT_FALSE(decisions[2].gpuClosed);
}

TEST(Gpus, NewcomersAreSpreadOverThoseWithRoom) {
    const Usage hungry{.onCpu = true, .gpuGain = 5, .deviceBytes = 2 * kGiB};
    const auto decisions = decide("static", makeMachine(16, 4), {regular(kOnGpu), regular(hungry), regular(hungry)},
                                  {0, {8 * kGiB, kGiB, 8 * kGiB, 8 * kGiB}});
    EXPECT_EQ((std::vector{decisions[0].gpu, decisions[1].gpu, decisions[2].gpu}), (std::vector{0, 2, 3}));
}

} // namespace
} // namespace aira::airad
