#include "policies/core_shares.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace aira::airad {
namespace {

/// Foreign load is measured, so a whole core's worth reads as a little less.
constexpr double kLoadTolerance = 0.2;

/// A share this little above a whole number is noise in the duties, and not worth a thread.
constexpr double kRoundingTolerance = 0.1;

/// At a level of `n` threads, it uses weight × min(n, most) cores.
struct Claim {
    double weight = 1;
    double most = 0;
};

struct Demand {
    std::vector<Claim> claims;
    double serialCores = 0; ///< What the clients use between their regions, whatever the level.

    void add(const Client& client, int cores) {
        const int usable = client.confinedTo > 0 ? std::min(client.confinedTo, cores) : cores;
        const int wanted = client.usage.teamWanted > 0 ? std::min(client.usage.teamWanted, usable) : usable;
        claims.push_back({client.usage.cpuDuty, static_cast<double>(wanted)});
        serialCores += 1 - client.usage.cpuDuty;
    }

    [[nodiscard]] double total() const {
        double cores = serialCores;
        for (const Claim& claim : claims)
            cores += claim.weight * claim.most;
        return cores;
    }
};

/// The level at which the claims use `capacity` between them; infinite if they cannot.
double waterLevel(std::vector<Claim> claims, double capacity) {
    std::ranges::sort(claims, {}, &Claim::most);
    double weight = 0;
    for (const Claim& claim : claims)
        weight += claim.weight;
    for (const Claim& claim : claims) {
        if (weight > 0 && claim.most * weight > capacity)
            return std::max(capacity, 0.0) / weight;
        capacity -= claim.most * claim.weight;
        weight -= claim.weight;
    }
    return INFINITY;
}

double waterLevel(const Demand& demand, double cores) {
    return waterLevel(demand.claims, cores - demand.serialCores);
}

} // namespace

CoreShares::CoreShares(const Situation& situation) {
    Demand highPriority;
    std::map<std::uint32_t, Demand> users;
    for (const Client& client : situation.clients) {
        if (!client.usage.onCpu)
            continue;
        if (client.usage.startingGpu && !client.highPriority)
            ++starting_;
        else
            (client.highPriority ? highPriority : users[client.user]).add(client, situation.cores);
        if (client.confinedTo > 0)
            ++confinedTogether_[client.confinement];
    }
    highPriorityLevel_ = waterLevel(highPriority, situation.cores);

    const double left = std::max(situation.cores - highPriority.total(), 0.0);
    const double foreign = std::floor(situation.foreignLoad + kLoadTolerance);
    const double parties = std::max(static_cast<double>(users.size()), 1.0) + 1;
    regularCores_ = left - std::min(foreign, left / parties);

    std::vector<Claim> userClaims;
    userClaims.reserve(users.size());
    for (const auto& [user, demand] : users)
        userClaims.push_back({1, demand.total()});
    const double coresEach = std::min(waterLevel(userClaims, regularCores_), regularCores_);
    double spare = regularCores_;
    for (const auto& [user, demand] : users) {
        userLevels_[user] = std::min(waterLevel(demand, coresEach), regularCores_);
        spare -= demand.total();
    }
    startingLevel_ = std::max(spare, 0.0) / std::max(starting_, 1);
}

int CoreShares::threads(const Situation& situation, const Client& client) const {
    double level = regularCores_ / (situation.cpuLengthWith(client) - starting_);
    if (client.highPriority)
        level = client.usage.onCpu ? highPriorityLevel_ : situation.cores / (situation.cpu.highPriority + 1.0);
    else if (client.usage.startingGpu)
        level = startingLevel_;
    else if (client.usage.onCpu)
        level = userLevels_.at(client.user);

    if (client.confinedTo > 0) {
        const auto together = confinedTogether_.find(client.confinement);
        const int running = together != confinedTogether_.end() ? together->second : 0;
        level = std::min(level, static_cast<double>(client.confinedTo) / (running + (client.usage.onCpu ? 0 : 1)));
    }
    return static_cast<int>(std::clamp<double>(std::ceil(level - kRoundingTolerance), 1, situation.cores));
}

} // namespace aira::airad
