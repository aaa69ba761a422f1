#include "dispatch/shares.hpp"

#include <algorithm>
#include <deque>

namespace aira {

memory::LaunchResult runByShares(Binding& binding, std::span<const Seat> seats, const void* stackFloor, bool timed) {
    const std::uint64_t least = seats.front().loop->iterations / seats.size();
    const std::uint64_t longer = seats.front().loop->iterations % seats.size();
    std::deque<aira_loop> loops;
    std::deque<Offload> shares;
    memory::LaunchResult total;
    total.outcome = memory::LaunchOutcome::Done;

    for (std::uint64_t thread = 0; thread < seats.size(); ++thread) {
        aira_loop& loop = loops.emplace_back();
        loop.slots = seats[thread].loop->slots;
        loop.iterations = least + (thread < longer ? 1 : 0);
        if (loop.iterations == 0)
            continue;
        Offload& share =
            shares.emplace_back(binding, loop, seats.size(), stackFloor, thread * least + std::min(thread, longer));
        memory::LaunchResult result;
        result.reason = share.problem();
        if (share.problem().empty())
            result = share.run(timed, false);
        if (result.outcome != memory::LaunchOutcome::Done)
            return result;
        total.kernelSeconds += result.kernelSeconds;
        total.transferSeconds += result.transferSeconds;
        total.loadingSeconds += result.loadingSeconds;
        total.bytesToDevice += result.bytesToDevice;
        total.bytesToHost += result.bytesToHost;
    }
    std::ranges::for_each(shares, &Offload::deliverResults);
    return total;
}

} // namespace aira
