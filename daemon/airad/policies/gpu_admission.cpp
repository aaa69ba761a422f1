#include "policies/gpu_admission.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace aira::airad {
namespace {

constexpr double kResidentBonus = 2;
constexpr double kLeastPartOfBestGain = 0.5;

/// A client is not sent to cores on which it would take more than this many times as long as on the shared GPU.
constexpr double kWorstBargain = 2;

/// A GPU is busy from this duty on. Duties are averages, which approach 1 but never reach it.
constexpr double kBusy = 0.9;

double merit(const Client& client) {
    return client.usage.gpuGain * (client.usage.residentBytes > 0 ? kResidentBonus : 1);
}

std::uint64_t bytesStillNeeded(const Client& client) {
    return client.usage.deviceBytes - std::min(client.usage.deviceBytes, client.usage.residentBytes);
}

} // namespace

GpuAdmission::GpuAdmission(const Situation& situation) : duties_(situation.gpus.size()) {
    std::vector<std::vector<const Client*>> candidates(situation.gpus.size());
    for (const Client& client : situation.clients) {
        if (client.gpu == kNone || !client.usage.running())
            continue;
        if (client.usage.onGpu)
            duties_[client.gpu] += client.usage.gpuDuty;
        if (client.usage.onGpu || client.usage.gpuGain > 1)
            candidates[client.gpu].push_back(&client);
    }
    for (std::size_t gpu = 0; gpu < candidates.size(); ++gpu)
        admit(std::move(candidates[gpu]), situation.gpus[gpu].freeBytes, situation.cpu.length);
}

void GpuAdmission::admit(std::vector<const Client*> candidates, std::uint64_t freeBytes, int onCpu) {
    std::ranges::sort(candidates, {}, [](const Client* client) {
        return std::tuple(!client->highPriority, -merit(*client), client->id);
    });
    double duty = 0;
    double bestMerit = 0;
    std::set<std::uint32_t> usersAdmitted;
    for (const Client* client : candidates) {
        const int crowding = onCpu + (client->usage.onCpu ? 0 : 1);
        const bool cpuWouldDo = merit(*client) * crowding < kWorstBargain * (1 + duty);
        const bool worthy = duty < kBusy || !cpuWouldDo || client->highPriority ||
                            !usersAdmitted.contains(client->user) || merit(*client) >= bestMerit * kLeastPartOfBestGain;
        const bool admitted = worthy && bytesStillNeeded(*client) <= freeBytes;
        verdicts_[client->id] = admitted;
        if (!admitted)
            continue;
        freeBytes -= bytesStillNeeded(*client);
        duty += client->usage.onGpu ? client->usage.gpuDuty : 0;
        bestMerit = std::max(bestMerit, merit(*client));
        usersAdmitted.insert(client->user);
    }
}

bool GpuAdmission::allowed(const Situation& situation, const Client& client) const {
    if (const auto verdict = verdicts_.find(client.id); verdict != verdicts_.end())
        return verdict->second;
    return client.gpu == kNone || bytesStillNeeded(client) <= situation.gpus[client.gpu].freeBytes;
}

double GpuAdmission::slowdown(const Client& client) const {
    if (client.gpu == kNone)
        return 1;
    return 1 + std::max(duties_[client.gpu] - (client.usage.onGpu ? client.usage.gpuDuty : 0), 0.0);
}

} // namespace aira::airad
