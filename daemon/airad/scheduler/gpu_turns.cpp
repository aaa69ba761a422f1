#include "scheduler/gpu_turns.hpp"

#include <algorithm>

namespace aira::airad {

void GpuTurns::advance(std::span<const Contender> contenders, Time now) {
    if (contenders.empty()) {
        holder_.reset();
        return;
    }
    if (holder_ && now < sliceEnds_ && std::ranges::find(contenders, *holder_, &Contender::id) != contenders.end())
        return;

    // A newcomer joins the back of the queue, so that a stream of them cannot keep the others waiting.
    const auto placeInQueue = [this](const Contender& contender) {
        return std::pair(userServed_.try_emplace(contender.user, turns_).first->second,
                         clientServed_.try_emplace(contender.id, turns_).first->second);
    };
    const Contender next = std::ranges::min(contenders, {}, placeInQueue);
    holder_ = next.id;
    sliceEnds_ = now + kGpuSlice;
    userServed_[next.user] = clientServed_[next.id] = ++turns_;
}

} // namespace aira::airad
