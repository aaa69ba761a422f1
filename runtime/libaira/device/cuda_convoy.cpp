#include "device/cuda_convoy.hpp"

#include <utility>

namespace aira::cuda {
namespace {

constexpr double kShortKernel = 200e-6; // A longer one gains nothing, and the host could work beside it.
constexpr double kQuickSuccession = 25e-6;

} // namespace

DeviceStatus Convoy::launch(Grid grid, std::span<const std::byte> parameters, double now) {
    const std::lock_guard lock(mutex_);
    // Starting a graph, or a full queue, can delay one launch without ending the run.
    const bool follows = now - std::exchange(lastAt_, now) < kQuickSuccession;
    streak_ = follows ? std::min(streak_ + 1, 2 * kLaunchesFirst) : streak_ - std::min(streak_, kLength / 2);
    if (streak_ < kLaunchesFirst || !graphsWork_ || !shortFunctions_.contains(grid.function)) {
        startHeld();
        return health_.ok() ? driver_.check(startAlone(grid, parameters), "starting a kernel") : health_;
    }
    Launch& held = held_.at(heldCount_++);
    held.grid = grid;
    held.parameters.assign(parameters.begin(), parameters.end());
    if (heldCount_ == kLength)
        startHeld();
    return health_;
}

void Convoy::timed(Handle function, double seconds) {
    const std::lock_guard lock(mutex_);
    if (seconds < kShortKernel)
        shortFunctions_.insert(function);
    else
        shortFunctions_.erase(function);
}

DeviceStatus Convoy::release() {
    const std::lock_guard lock(mutex_);
    streak_ = 0;
    startHeld();
    return health_;
}

void Convoy::forgetFunctions() {
    const std::lock_guard lock(mutex_);
    shortFunctions_.clear();
    dropGraph();
}

Result Convoy::startAlone(Grid grid, std::span<const std::byte> parameters) const {
    void* argument = const_cast<std::byte*>(parameters.data());
    return driver_.launch(grid.function, grid.blocks, 1, 1, grid.threads, 1, 1, 0, stream_, &argument, nullptr);
}

void Convoy::startHeld() {
    const std::span held = std::span(held_).first(std::exchange(heldCount_, 0));
    if (held.empty() || !health_.ok())
        return;
    if (held.size() == kLength) {
        if (prepareGraph() == kSuccess)
            health_ = driver_.check(driver_.graphLaunch(executable_, stream_), "starting a graph");
        else
            graphsWork_ = false;
        graphsWork_ = graphsWork_ && health_.ok();
        if (graphsWork_ || health_.fatal())
            return;
        dropGraph();
    }
    Result result = kSuccess;
    for (const Launch& launch : held)
        result = result == kSuccess ? startAlone(launch.grid, launch.parameters) : result;
    health_ = driver_.check(result, "starting a kernel");
    if (!health_.ok() && !health_.fatal())
        health_.code = DeviceStatus::Code::Lost;
}

Result Convoy::prepareGraph() {
    Result result = graph_ == nullptr ? driver_.graphCreate(&graph_, 0) : kSuccess;
    for (std::size_t place = 0; place < kLength && result == kSuccess; ++place) {
        Launch& launch = held_.at(place);
        void* argument = launch.parameters.data();
        const KernelNode node{
            launch.grid.function, {launch.grid.blocks, 1, 1}, {launch.grid.threads, 1, 1}, 0, &argument};
        if (executable_ == nullptr)
            result = driver_.graphAddKernel(&nodes_.at(place), graph_, place > 0 ? &nodes_.at(place - 1) : nullptr,
                                            place > 0 ? 1 : 0, &node);
        else if (launch != inGraph_.at(place))
            result = driver_.graphSetKernel(executable_, nodes_.at(place), &node);
        inGraph_.at(place) = launch;
    }
    return result == kSuccess && executable_ == nullptr ? driver_.graphInstantiate(&executable_, graph_, 0) : result;
}

void Convoy::dropGraph() {
    if (executable_ != nullptr)
        driver_.graphReleaseExecutable(std::exchange(executable_, nullptr));
    if (graph_ != nullptr)
        driver_.graphRelease(std::exchange(graph_, nullptr));
}

} // namespace aira::cuda
