#include "dispatch/shares.hpp"

#include <algorithm>
#include <deque>

namespace aira {

memory::LaunchResult runByShares(const Binding& binding, const aira_loop& leaders, const Seat* others, int team,
                                 const void* stackFloor, bool timed) {
    const std::uint64_t least = leaders.iterations / team;
    const std::uint64_t longer = leaders.iterations % team;
    std::deque<aira_loop> loops;
    std::deque<Offload> shares;
    memory::LaunchResult total;
    total.outcome = memory::LaunchOutcome::Done;

    const Seat first{&leaders, 0, others};
    for (const Seat* seat = &first; seat != nullptr; seat = seat->next) {
        aira_loop& loop = loops.emplace_back();
        loop.slots = seat->loop->slots;
        loop.iterations = least + (seat->thread < longer ? 1 : 0);
        if (loop.iterations == 0)
            continue;
        Offload& share =
            shares.emplace_back(binding, loop, team, stackFloor, seat->thread * least + std::min(seat->thread, longer));
        memory::LaunchResult result;
        result.reason = share.problem();
        if (share.problem().empty())
            result = share.run(timed, false);
        if (result.outcome != memory::LaunchOutcome::Done)
            return result;
        total.kernelSeconds += result.kernelSeconds;
        total.transferSeconds += result.transferSeconds;
        total.bytesToDevice += result.bytesToDevice;
        total.bytesToHost += result.bytesToHost;
    }
    std::ranges::for_each(shares, &Offload::deliverResults);
    return total;
}

} // namespace aira
