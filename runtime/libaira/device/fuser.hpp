/// Stands before a device, and runs several steps of a stencil as one kernel. See aira_sweep in image.h.
///
/// A *chain* is a run of launches in which each reads the grid that the last one set, and sets the grid that it read.
/// Nobody is waiting for them, so they can be held back. An odd number of them then run as one kernel, which reads one
/// grid and writes only the other. That leaves the first grid out of date, so a further launch of the chain must be in
/// hand to overwrite it: the last always runs by itself. Anything else that is asked of the device ends the chain.
///
/// Tiles work out their neighbours' edges again, which need not pay. So both ways are timed at first.
#pragma once

#include "device/device.hpp"

#include <atomic>
#include <map>
#include <mutex>

namespace aira {

class Fuser final : public Device {
public:
    static constexpr std::size_t kShortestChain = 4;

    /// One launch, as it would run by itself and as it can be fused.
    struct Step {
        const DeviceEntry* alone = nullptr;
        std::uint64_t blocks = 0;
        std::uint32_t blockThreads = 0;
        const DeviceEntry* fused = nullptr;
        const aira_sweep* sweep = nullptr;
        aira_grids grids{}; ///< Up to `columns`.
    };

    /// Unless it `measures`, it fuses whatever it can. `onFusion` is told how many launches became one.
    Fuser(std::unique_ptr<Device> device, bool measures, void (*onFusion)(int launches))
        : device_(std::move(device)), measures_(measures), onFusion_(onFusion) {}

    /// In place of `launch`, where nobody is about to wait. A failure of what was held is fatal, and stays.
    DeviceStatus launchStep(const Step& step, std::span<const std::byte> parameters);

    [[nodiscard]] const DeviceInfo& info() const override { return device_->info(); }
    [[nodiscard]] Mirror mirror() const override { return device_->mirror(); }
    [[nodiscard]] bool survivesFork() const override { return device_->survivesFork(); }
    [[nodiscard]] bool survivesExit() const override { return device_->survivesExit(); }
    DeviceStatus resultBlock(std::size_t bytes, ResultBlock& block) override {
        return device_->resultBlock(bytes, block);
    }
    bool wire(std::byte* alias, std::size_t bytes) override { return device_->wire(alias, bytes); }
    bool unwire(std::byte* alias) override { return device_->unwire(alias); }
    void finishUploads() override { device_->finishUploads(); }
    DeviceStatus load(const aira_module& module, const aira_variant& variant, DeviceEntry& entry) override {
        return device_->load(module, variant, entry);
    }
    void setPatient(bool patient) override { device_->setPatient(patient); }
    void claimFault() override { device_->claimFault(); }

    DeviceStatus back(DeviceAddress address, std::size_t bytes, std::size_t memoryBytes) override {
        return inOrder(&Device::back, address, bytes, memoryBytes);
    }
    DeviceStatus unback(DeviceAddress address, std::size_t bytes) override {
        return inOrder(&Device::unback, address, bytes);
    }
    DeviceStatus allocate(std::size_t bytes, DeviceAddress& address) override {
        return inOrder(&Device::allocate, bytes, address);
    }
    DeviceStatus release(DeviceAddress address, std::size_t bytes) override {
        return inOrder(&Device::release, address, bytes);
    }
    DeviceStatus upload(std::span<const Transfer> transfers) override { return inOrder(&Device::upload, transfers); }
    DeviceStatus startUpload(std::span<const Transfer> transfers) override {
        return inOrder(&Device::startUpload, transfers);
    }
    DeviceStatus download(std::span<const Transfer> transfers) override {
        return inOrder(&Device::download, transfers);
    }
    DeviceStatus copy(DeviceAddress to, DeviceAddress from, std::size_t bytes) override {
        return inOrder(&Device::copy, to, from, bytes);
    }
    DeviceStatus clear(DeviceAddress address, std::size_t bytes) override {
        return inOrder(&Device::clear, address, bytes);
    }
    DeviceStatus launch(const DeviceEntry& entry, std::uint64_t blocks, std::uint32_t blockThreads,
                        std::span<const std::byte> parameters, double* seconds) override {
        return inOrder(&Device::launch, entry, blocks, blockThreads, parameters, seconds);
    }
    DeviceStatus wait() override { return inOrder(&Device::wait); }
    void invalidate(DeviceAddress address, std::size_t bytes) override;
    void unload(const aira_module& module) override;
    int host(const std::function<int(void* stream)>& guest) override {
        return endChain().ok() ? device_->host(guest) : 1;
    }

private:
    /// The least of a few timings, for one step.
    struct Trials {
        int count = 0;
        double seconds = 0;
    };
    /// Of one kernel, within a factor of two in cells.
    struct Record {
        std::size_t lastChain = 0;
        Trials alone;
        Trials fused;
    };

    template <class Call, class... Arguments>
    DeviceStatus inOrder(Call call, Arguments&&... arguments) {
        DeviceStatus status = endChain();
        return status.ok() ? std::invoke(call, *device_, std::forward<Arguments>(arguments)...) : status;
    }

    DeviceStatus endChain();
    void closeChain();
    void startHeld();
    void startFused(std::size_t steps);
    void startAlone(const Step& step, std::span<const std::byte> parameters, Trials* trials);
    void start(const DeviceEntry& entry, std::uint64_t blocks, std::uint32_t blockThreads,
               std::span<const std::byte> parameters, Trials* trials, std::size_t steps);
    [[nodiscard]] bool continuesChain(const Step& step) const;
    [[nodiscard]] bool isWorthHolding() const;

    std::unique_ptr<Device> device_;
    bool measures_;
    void (*onFusion_)(int);

    std::mutex mutex_;              ///< A guest may end a chain from any thread.
    std::atomic<bool> idle_ = true; ///< There is no chain, and nothing has failed.
    DeviceStatus health_;
    std::map<std::pair<const aira_sweep*, int>, Record> records_;
    Record* record_ = nullptr; ///< The chain's, as are the rest.
    std::size_t length_ = 0;
    Step last_;
    std::vector<Step> held_;
    std::vector<std::byte> parameters_; ///< Room for an aira_grids, and then a block for each held step.
};

} // namespace aira
