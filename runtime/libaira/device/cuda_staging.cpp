#include "device/cuda_staging.hpp"

#include "device/helper_thread.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace aira::cuda {
namespace {

constexpr std::size_t kRingBytes = std::size_t{1} << 20;
constexpr std::size_t kSmallTransferBytes = kRingBytes / 2;
constexpr Result kOutOfMemory = 2;

std::size_t totalBytes(std::span<const Transfer> transfers) {
    std::size_t total = 0;
    for (const Transfer& transfer : transfers)
        total += transfer.bytes;
    return total;
}

void pack(std::span<const Transfer> transfers, std::byte* buffer) {
    for (const Transfer& transfer : transfers) {
        std::memcpy(buffer, transfer.host, transfer.bytes);
        buffer += transfer.bytes;
    }
}

void unpack(std::span<const Transfer> transfers, const std::byte* buffer) {
    for (const Transfer& transfer : transfers) {
        std::memcpy(transfer.host, buffer, transfer.bytes);
        buffer += transfer.bytes;
    }
}

std::vector<std::vector<Transfer>> cutIntoLoads(std::span<const Transfer> transfers, std::size_t loadBytes) {
    std::vector<std::vector<Transfer>> loads;
    std::size_t room = 0;
    for (Transfer rest : transfers) {
        while (rest.bytes > 0) {
            if (room == 0) {
                loads.emplace_back();
                room = loadBytes;
            }
            const std::size_t bytes = std::min(room, rest.bytes);
            loads.back().push_back({rest.host, rest.device, bytes});
            rest = {rest.host + bytes, rest.device + bytes, rest.bytes - bytes};
            room -= bytes;
        }
    }
    return loads;
}

} // namespace

DeviceStatus Staging::open(const Driver& driver, Handle context, Handle stream) {
    driver_ = &driver;
    context_ = context;
    stream_ = stream;
    void* ring = nullptr;
    Result result = driver.hostAllocate(&ring, kRingBytes, 0);
    ring_ = static_cast<std::byte*>(ring);
    // One lane is there from the start, so that data can always come home.
    if (result == kSuccess)
        result = openLane(lanes_.emplace_back());
    return driver.check(result, "pinning memory");
}

Result Staging::openLane(Lane& lane) {
    // Registering huge pages of our own takes half as long as asking the driver for pinned memory.
    const std::size_t mappedBytes = (lane.size() + 1) * kBufferBytes;
    void* mapped = mmap(nullptr, mappedBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return kOutOfMemory;
    madvise(mapped, mappedBytes, MADV_HUGEPAGE);
    madvise(mapped, mappedBytes, MADV_DONTFORK);
    auto* bytes = static_cast<std::byte*>(mapped) + (-reinterpret_cast<std::uintptr_t>(mapped) % kBufferBytes);
    if (const Result result = driver_->hostRegister(bytes, lane.size() * kBufferBytes, 0); result != kSuccess) {
        munmap(mapped, mappedBytes);
        return result;
    }
    for (Buffer& buffer : lane) {
        buffer.bytes = bytes;
        bytes += kBufferBytes;
        if (const Result result = driver_->eventCreate(&buffer.idle, kEventWithoutTiming); result != kSuccess)
            return result;
    }
    return kSuccess;
}

/// Starts the copies between packed bytes and the device, one for each stretch that is contiguous there.
Result Staging::enqueue(std::span<const Transfer> transfers, std::byte* buffer, bool toDevice) const {
    for (std::size_t i = 0; i < transfers.size();) {
        const DeviceAddress device = transfers[i].device;
        std::size_t bytes = 0;
        for (; i < transfers.size() && transfers[i].device == device + bytes; ++i)
            bytes += transfers[i].bytes;
        const Result result = toDevice ? driver_->copyToDevice(device, buffer, bytes, stream_)
                                       : driver_->copyToHost(buffer, device, bytes, stream_);
        if (result != kSuccess)
            return result;
        buffer += bytes;
    }
    return kSuccess;
}

DeviceStatus Staging::upload(std::span<const Transfer> transfers) {
    const char* doing = "copying to the GPU";
    const std::size_t total = totalBytes(transfers);
    if (total > kSmallTransferBytes)
        return driver_->check(inBulk(transfers, total, true), doing);
    if (ringUsed_ + total > kRingBytes) {
        if (const Result result = driver_->streamWait(stream_); result != kSuccess)
            return driver_->check(result, doing);
        ringUsed_ = 0;
    }
    std::byte* buffer = ring_ + ringUsed_;
    ringUsed_ += total;
    pack(transfers, buffer);
    return driver_->check(enqueue(transfers, buffer, true), doing);
}

DeviceStatus Staging::download(std::span<const Transfer> transfers) {
    const char* doing = "copying from the GPU";
    const std::size_t total = totalBytes(transfers);
    if (total > kSmallTransferBytes)
        return driver_->check(inBulk(transfers, total, false), doing);
    // The stream is in order, so earlier uploads have left the ring before these bytes arrive.
    Result result = enqueue(transfers, ring_, false);
    const Result waited = driver_->streamWait(stream_);
    if (result == kSuccess)
        result = waited;
    ringUsed_ = 0;
    if (result == kSuccess)
        unpack(transfers, ring_);
    return driver_->check(result, doing);
}

Result Staging::inBulk(std::span<const Transfer> transfers, std::size_t total, bool toDevice) {
    const std::vector<Load> loads = cutIntoLoads(transfers, std::clamp(total / 16, kBufferBytes / 8, kBufferBytes));

    // A thread pays for itself after a megabyte, but pinning a new lane only after several.
    std::size_t laneCount = std::clamp<std::size_t>(total >> 20, 1, std::min<std::size_t>(kMaxLanes, helperCores()));
    for (Lane lane; lanes_.size() < std::min(laneCount, total >> 22) && openLane(lane) == kSuccess;)
        lanes_.push_back(lane);
    laneCount = std::min(laneCount, lanes_.size());

    std::atomic<std::size_t> next = 0;
    std::vector<Result> results(laneCount, kSuccess);
    const auto work = [&](std::size_t lane) {
        const CurrentContext current(*driver_, context_);
        results[lane] = toDevice ? uploadLoads(lanes_[lane], loads, next) : downloadLoads(lanes_[lane], loads, next);
    };
    std::vector<std::thread> helpers;
    for (std::size_t lane = 1; lane < laneCount; ++lane)
        helpers.push_back(startHelperThread([&work, lane] { work(lane); }));
    work(0);
    for (std::thread& helper : helpers) {
        if (helper.joinable())
            helper.join();
    }
    return *std::max_element(results.begin(), results.end());
}

Result Staging::uploadLoads(const Lane& lane, const std::vector<Load>& loads, std::atomic<std::size_t>& next) const {
    Result result = kSuccess;
    for (std::size_t turn = 0, index = 0; result == kSuccess && (index = next++) < loads.size(); ++turn) {
        const Buffer& buffer = lane[turn % 2];
        if ((result = driver_->eventWait(buffer.idle)) != kSuccess)
            break;
        pack(loads[index], buffer.bytes);
        if ((result = enqueue(loads[index], buffer.bytes, true)) == kSuccess)
            result = driver_->eventRecord(buffer.idle, stream_);
    }
    return result;
}

Result Staging::downloadLoads(const Lane& lane, const std::vector<Load>& loads, std::atomic<std::size_t>& next) const {
    const Load* arriving = nullptr;
    for (std::size_t turn = 0;; ++turn) {
        const std::size_t index = next++;
        const Load* load = index < loads.size() ? &loads[index] : nullptr;
        if (load != nullptr) {
            const Buffer& buffer = lane[turn % 2];
            Result result = enqueue(*load, buffer.bytes, false);
            if (result != kSuccess || (result = driver_->eventRecord(buffer.idle, stream_)) != kSuccess)
                return result;
        }
        if (arriving != nullptr) {
            const Buffer& buffer = lane[(turn + 1) % 2];
            if (const Result result = driver_->eventWait(buffer.idle); result != kSuccess)
                return result;
            unpack(*arriving, buffer.bytes);
        }
        if (load == nullptr)
            return kSuccess;
        arriving = load;
    }
}

} // namespace aira::cuda
