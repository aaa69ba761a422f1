#include "memory/call.hpp"

#include <bit>
#include <cstring>

namespace aira::memory {
namespace {

/// Blocks that need no memory of their own are cheap, and more of them balance uneven iterations.
constexpr std::uint64_t kWaves = 32;

/// The largest, unless smaller ones fit far more threads on the device, or are needed to reach all of it.
BlockSize chooseBlockSize(const DeviceEntry& entry, const LaunchRequest& request, std::uint64_t multiprocessors) {
    constexpr double kFarMore = 1.2;
    constexpr std::uint64_t kWarp = 32;
    std::size_t chosen = 0;
    const auto mayShrink = [&] {
        return chosen + 1 < entry.sizes.size() && entry.sizes[chosen + 1].threads >= request.lanes;
    };
    const auto capacity = [&](std::size_t size) {
        return static_cast<double>(entry.sizes[size].threads * entry.sizes[size].resident);
    };
    while (mayShrink() && (request.lanes > kWarp || capacity(chosen + 1) > kFarMore * capacity(chosen) ||
                           request.items < 2 * multiprocessors * entry.sizes[chosen].threads))
        ++chosen;
    return entry.sizes[chosen + (request.grid == Grid::SmallBlocks && mayShrink() ? 1 : 0)];
}

} // namespace

DeviceStatus Call::load(const aira_variant& variant, Entries& entries, double& seconds, const DeviceEntry*& found) {
    auto known = entries.find(&variant);
    if (known == entries.end()) {
        DeviceEntry entry;
        const double start = now();
        DeviceStatus status = link_.device->load(request_.image->modules[variant.module], variant, entry);
        seconds += now() - start;
        if (!status.ok())
            return status;
        known = entries.emplace(&variant, std::move(entry)).first;
    }
    found = &known->second;
    return {};
}

DeviceStatus Call::findEntry(Entries& entries, double& seconds) {
    DeviceStatus status = load(*request_.variant, entries, seconds, entry_);
    if (!status.ok())
        return status;
    block_ = chooseBlockSize(*entry_, request_, link_.device->info().multiprocessors);
    const std::span variants(request_.kernel->variants, request_.kernel->variant_count);
    return request_.grids && link_.fuser != nullptr ? load(variants.back(), entries, seconds, fused_) : status;
}

std::uint64_t Call::scratchesInBlock() const {
    const bool shared = (request_.variant->flags & AIRA_VARIANT_LANES_SHARE_SCRATCH) != 0;
    return std::max<std::uint64_t>(block_.threads / (shared ? request_.lanes : 1), 1);
}

std::uint64_t Call::chooseBlocks(std::uint64_t scratchStride) const {
    const bool needsMemory = request_.kernel->partial_bytes > 0 || scratchStride > 0;
    const bool oneWave =
        needsMemory || request_.grid == Grid::OneWave || (request_.variant->flags & AIRA_VARIANT_ONE_WAVE) != 0;
    std::uint64_t blocks = std::min(request_.items / block_.threads + (request_.items % block_.threads != 0),
                                    block_.resident * (oneWave ? 1 : kWaves));
    if (needsMemory) {
        const std::uint64_t blockBytes = scratchStride * scratchesInBlock() + request_.kernel->partial_bytes;
        blocks = std::min(blocks, backing_.capacity() / 8 / blockBytes);
    }
    return std::max<std::uint64_t>(blocks, 1);
}

/// Launches run to and fro, so that each begins with what the last one left in the cache. A reduction keeps one order,
/// so that the same data gives the same sum, and a tapering nest needs its heavy iterations first.
void Call::chooseDirection(aira_launch_header& header) {
    const aira_kernel& kernel = *request_.kernel;
    link_.ranBackwards = !link_.ranBackwards && header.items > 0 && kernel.partial_bytes == 0 &&
                         (kernel.flags & AIRA_KERNEL_TAPERS) == 0;
    header.first = link_.ranBackwards ? roundDown(header.items - 1, block_.threads) : 0;
    header.block_step = link_.ranBackwards ? -std::uint64_t{block_.threads} : block_.threads;
    header.stride = header.blocks * header.block_step;
}

DeviceStatus Call::fillHeader(const Ranges& kept) {
    if (request_.scratchBytes > backing_.capacity())
        return {DeviceStatus::Code::Full, "its private arrays do not fit in the device's memory"};
    const aira_kernel& kernel = *request_.kernel;
    aira_launch_header header{};
    header.mirror = link_.mirror.base;
    header.mirror_mask = link_.mirror.mask;
    header.scratch_stride = roundUp(request_.scratchBytes, 16);
    header.scratch_shift = std::countr_zero(block_.threads / scratchesInBlock());
    header.items = request_.items;
    header.lanes = request_.lanes;
    header.blocks = blocks_ = chooseBlocks(header.scratch_stride);
    chooseDirection(header);

    Backing::Buffer partials;
    Backing::Buffer scratch;
    DeviceStatus status;
    if (kernel.partial_bytes > 0 || kernel.result_bytes > 0)
        status = backing_.reserve(Workspace::Partials, kPartialsHeaderBytes + kernel.partial_bytes * blocks_, kept,
                                  partials);
    if (status.ok() && partials.fresh) {
        std::array<std::byte, kPartialsHeaderBytes> zeros{};
        const Transfer transfer{zeros.data(), partials.address, zeros.size()};
        status = link_.device->upload({&transfer, 1});
    }
    if (status.ok() && header.scratch_stride > 0)
        status =
            backing_.reserve(Workspace::Scratch, header.scratch_stride * scratchesInBlock() * blocks_, kept, scratch);
    if (status.ok() && kernel.result_bytes > 0 &&
        (status = link_.device->resultBlock(request_.results.size(), results_)).ok())
        std::memset(results_.host, 0, sizeof(std::uint64_t));
    header.partials = partials.address;
    header.scratch = scratch.address;
    header.results = results_.device;
    header.state = request_.results.size() > kernel.result_bytes ? results_.device + kernel.result_bytes : 0;
    std::memcpy(request_.parameters.data(), &header, sizeof header);
    return status;
}

DeviceStatus Call::start(double* seconds) {
    link_.device->setPatient(request_.streams || !request_.rivals.empty());
    return link_.device->launch(*entry_, blocks_, block_.threads, request_.parameters, seconds);
}

DeviceStatus Call::startSoon() {
    if (fused_ == nullptr || !request_.grids)
        return start(nullptr);
    Fuser::Step step{entry_, blocks_, block_.threads, fused_, &request_.kernel->sweep, *request_.grids};
    step.grids.from = link_.mirror.translate(step.grids.from);
    step.grids.to = link_.mirror.translate(step.grids.to);
    link_.device->setPatient(false);
    return link_.fuser->launchStep(step, request_.parameters);
}

bool Call::takeResults() const {
    std::uint64_t gaveUp = 0;
    if (hasResults()) {
        std::memcpy(&gaveUp, results_.host, sizeof gaveUp);
        std::memcpy(request_.results.data(), results_.host, request_.results.size());
    }
    return gaveUp != 0;
}

} // namespace aira::memory
