#include "device/fuser.hpp"

#include <bit>
#include <cstring>
#include <utility>

namespace aira {
namespace {

constexpr int kTrials = 2;
constexpr double kClearlyFaster = 0.9;

std::int32_t tilesFor(std::int32_t cells, std::int32_t tile, std::int32_t overlap) {
    return (cells - 1) / (tile - 2 * overlap) + 1;
}

} // namespace

bool Fuser::continuesChain(const Step& step) const {
    const aira_grids& next = step.grids;
    const aira_grids& last = last_.grids;
    return length_ > 0 && step.sweep == last_.sweep && next.from == last.to && next.to == last.from &&
           next.pitch == last.pitch && next.rows == last.rows && next.columns == last.columns;
}

bool Fuser::isWorthHolding() const {
    const bool loses =
        record_->fused.count == kTrials && record_->fused.seconds > kClearlyFaster * record_->alone.seconds;
    return std::max(length_, record_->lastChain) >= kShortestChain && !loses;
}

DeviceStatus Fuser::launchStep(const Step& step, std::span<const std::byte> parameters) {
    const std::lock_guard lock(mutex_);
    if (!continuesChain(step)) {
        closeChain();
        const auto cells = static_cast<std::uint64_t>(step.grids.rows) * step.grids.columns;
        record_ = &records_[{step.sweep, std::bit_width(cells)}];
    }
    idle_ = false;
    last_ = step;
    ++length_;
    const bool holds = isWorthHolding();
    if (held_.empty() && (!holds || (measures_ && record_->alone.count < kTrials))) {
        if (holds)
            startAlone(step, parameters, &record_->alone);
        else if (health_.ok())
            return device_->launch(*step.alone, step.blocks, step.blockThreads, parameters, nullptr);
        return health_;
    }
    parameters_.resize(sizeof(aira_grids) + held_.size() * parameters.size());
    parameters_.insert(parameters_.end(), parameters.begin(), parameters.end());
    held_.push_back(step);
    if (!holds)
        startHeld();
    else if (std::ssize(held_) > step.sweep->most_steps)
        startFused(step.sweep->most_steps);
    return health_;
}

DeviceStatus Fuser::endChain() {
    if (idle_)
        return {};
    const std::lock_guard lock(mutex_);
    closeChain();
    idle_ = health_.ok();
    return health_;
}

void Fuser::closeChain() {
    startHeld();
    if (length_ > 0)
        record_->lastChain = std::exchange(length_, 0);
}

void Fuser::startHeld() {
    if (held_.size() >= kShortestChain)
        startFused((held_.size() - 2) | 1);
    const std::size_t bytes = held_.empty() ? 0 : (parameters_.size() - sizeof(aira_grids)) / held_.size();
    for (std::size_t step = 0; step < held_.size(); ++step)
        startAlone(held_[step], std::span(parameters_).subspan(sizeof(aira_grids) + step * bytes, bytes), nullptr);
    held_.clear();
}

void Fuser::startFused(std::size_t steps) {
    const Step& first = held_.front();
    const aira_sweep& sweep = *first.sweep;
    const std::size_t used = parameters_.size();
    const std::size_t stepBytes = (used - sizeof(aira_grids)) / held_.size();
    aira_grids grids = first.grids;
    grids.steps = static_cast<std::int32_t>(steps);
    grids.step_bytes = static_cast<std::int32_t>(stepBytes);
    grids.tiles_across = tilesFor(grids.columns, sweep.tile_columns, grids.steps * sweep.reach_columns);
    grids.tiles = grids.tiles_across * tilesFor(grids.rows, sweep.tile_rows, grids.steps * sweep.reach_rows);
    std::memcpy(parameters_.data(), &grids, sizeof grids);

    const std::size_t taken = sizeof grids + sweep.most_steps * stepBytes;
    parameters_.resize(std::max(used, taken));
    const bool isTrial = measures_ && record_->fused.count < kTrials;
    start(*first.fused, grids.tiles, first.fused->sizes.front().threads, std::span(parameters_).first(taken),
          isTrial ? &record_->fused : nullptr, steps);
    parameters_.resize(used);
    parameters_.erase(parameters_.begin() + sizeof grids, parameters_.begin() + sizeof grids + steps * stepBytes);
    held_.erase(held_.begin(), held_.begin() + steps);
    if (health_.ok())
        onFusion_(grids.steps);
}

void Fuser::startAlone(const Step& step, std::span<const std::byte> parameters, Trials* trials) {
    start(*step.alone, step.blocks, step.blockThreads, parameters, trials, 1);
}

void Fuser::start(const DeviceEntry& entry, std::uint64_t blocks, std::uint32_t blockThreads,
                  std::span<const std::byte> parameters, Trials* trials, std::size_t steps) {
    if (!health_.ok())
        return;
    double seconds = 0;
    health_ = device_->launch(entry, blocks, blockThreads, parameters, trials != nullptr ? &seconds : nullptr);
    if (!health_.ok() && !health_.fatal())
        health_.code = DeviceStatus::Code::Lost;
    if (trials != nullptr) {
        seconds /= static_cast<double>(steps);
        trials->seconds = trials->count++ > 0 ? std::min(trials->seconds, seconds) : seconds;
    }
}

void Fuser::invalidate(DeviceAddress address, std::size_t bytes) {
    if (endChain().ok())
        device_->invalidate(address, bytes);
}

void Fuser::unload(const aira_module& module) {
    std::ignore = endChain(); // The next call reports it.
    records_.clear();
    device_->unload(module);
}

} // namespace aira
