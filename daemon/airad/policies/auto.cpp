/// The default policy.
///
/// Short regions are dominated by their barriers, so each client gets a share of the cores (core_shares.hpp), inside
/// one cache or memory domain where it fits. Long regions are not, and their teams cannot grow when another program
/// ends, so they take every core and sleep while they wait; the kernel then keeps the machine full.
///
/// The GPU goes to those who gain most (gpu_admission.hpp). Those who use it heavily take turns. Those who use it
/// lightly launch when they like, since waiting for a turn would cost them more than the collision does.
///
/// The driver starts programs one at a time. Each is told how long the queue is, so that short ones use the cores
/// instead of all waiting in it.
///
/// A high-priority client has its GPU to itself, and first call on the cores. The others keep at least a thread each.
/// While it may be starting the GPU, no other begins to.
#include "policies/core_shares.hpp"
#include "policies/gpu_admission.hpp"
#include "policies/policies.hpp"

#include <algorithm>
#include <utility>

namespace aira::airad {
namespace {

constexpr double kHeavyGpuDuty = 0.3;
constexpr double kSerialPartOfStart = 0.5;

class Auto : public Policy {
public:
    void prepare(const Situation& situation) override {
        cores_ = CoreShares(situation);
        gpus_ = GpuAdmission(situation);
        urgentStart_ = std::ranges::any_of(situation.clients, [](const Client& client) {
            const Usage& usage = client.usage;
            return client.highPriority && usage.running() && usage.openedGpu == kNone &&
                   (usage.gpuGain > 1 || usage.teamWanted == 0);
        });
        starting_ = static_cast<int>(
            std::ranges::count_if(situation.clients, [](const Client& client) { return client.usage.startingGpu; }));
        placeInDomains(situation);
    }

    [[nodiscard]] Grant grant(const Situation& situation, const Client& client) const override {
        const int threads = cores_.threads(situation, client);
        const int usable = client.confinedTo > 0 ? client.confinedTo : situation.cores;
        const int wanted = client.usage.teamWanted > 0 ? std::min(client.usage.teamWanted, usable) : usable;
        const bool yields = !client.highPriority && situation.cpu.highPriority > 0;
        const bool standsBack = urgentStart_ && !client.highPriority && client.usage.openedGpu == kNone;
        const int startsAhead = std::min(starting_ - (client.usage.startingGpu ? 1 : 0), situation.cores);
        const auto domain = domains_.find(client.id);
        return {.threads = threads,
                .longLaunchThreads = yields ? threads : usable,
                .cpuSlowdown = std::max(static_cast<double>(wanted) / threads, 1.0),
                .gpuSlowdown = client.highPriority ? 1 : gpus_.slowdown(client),
                .gpuAllowed = !standsBack && !gpuIsReserved(situation, client) && gpus_.allowed(situation, client),
                .takesTurns = client.usage.gpuDuty >= kHeavyGpuDuty,
                .sleepWhenCrowded = true,
                .boosted = client.highPriority,
                .domain = domain != domains_.end() ? domain->second : kNone,
                .gpuStartSlowdown = 1 + kSerialPartOfStart * startsAhead};
    }

private:
    /// A client keeps its domain while it fits there, since its caches are warm. The others take the tightest fit.
    /// One that fits nowhere floats, and so does one that is alone: it is better off with every cache.
    void placeInDomains(const Situation& situation) {
        const std::map<ClientId, int> previous = std::exchange(domains_, {});
        if (situation.domains.size() < 2 || situation.cpu.length < 2)
            return;
        std::vector<int> room(situation.domains.begin(), situation.domains.end());
        std::vector<std::pair<ClientId, int>> unplaced;
        for (const Client& client : situation.clients) {
            if (!client.usage.onCpu || client.confinedTo > 0)
                continue;
            const int granted = cores_.threads(situation, client);
            const int team = client.usage.teamWanted > 0 ? std::min(client.usage.teamWanted, granted) : granted;
            if (const auto home = previous.find(client.id); home != previous.end() && room[home->second] >= team) {
                room[home->second] -= team;
                domains_.insert(*home);
            } else {
                unplaced.emplace_back(client.id, team);
            }
        }
        for (const auto& [id, team] : unplaced) {
            const auto best =
                std::ranges::min_element(room, {}, [&](int left) { return std::pair(left < team, left); });
            if (*best >= team) {
                *best -= team;
                domains_[id] = static_cast<int>(best - room.begin());
            }
        }
    }

    CoreShares cores_;
    GpuAdmission gpus_;
    bool urgentStart_ = false;
    int starting_ = 0;
    std::map<ClientId, int> domains_;
};

} // namespace

std::unique_ptr<Policy> makeAuto() {
    return std::make_unique<Auto>();
}

} // namespace aira::airad
