/// Starts a run of short kernels as CUDA graphs, which saves the host most of each launch and the GPU part of each gap.
///
/// A loop's launches seldom repeat exactly, so nothing is matched. There is one graph, a chain of a few kernels. Once
/// launches have come in quick succession for a while, they are held until they fill it, and the nodes that differ from
/// last time are rewritten. Whatever else uses the stream must `release` them first.
#pragma once

#include "device/cuda_driver.hpp"

#include <mutex>
#include <unordered_set>
#include <vector>

namespace aira::cuda {

/// All calls need the context to be current.
class Convoy {
public:
    static constexpr std::size_t kLength = 16;
    static constexpr std::size_t kLaunchesFirst = 48;

    struct Grid {
        Handle function = nullptr;
        unsigned blocks = 0;
        unsigned threads = 0;
        bool operator==(const Grid&) const = default;
    };

    Convoy(const Driver& driver, const Handle& stream) : driver_(driver), stream_(stream) {}

    /// `now` is in seconds. The kernel may be held, but only if it has been timed, and so is known to start.
    DeviceStatus launch(Grid grid, std::span<const std::byte> parameters, double now);
    /// Only after `release`.
    [[nodiscard]] Result startAlone(Grid grid, std::span<const std::byte> parameters) const;
    void timed(Handle function, double seconds);
    /// Starts what is held. A failure is fatal and stays, since the caller took those kernels for started.
    DeviceStatus release();
    /// Before any function is unloaded, and after `release`.
    void forgetFunctions();

private:
    struct Launch {
        Grid grid;
        std::vector<std::byte> parameters;
        bool operator==(const Launch&) const = default;
    };

    void startHeld();
    Result prepareGraph();
    void dropGraph();

    const Driver& driver_;
    const Handle& stream_;
    std::mutex mutex_; ///< A guest may release from any thread.
    std::unordered_set<Handle> shortFunctions_;
    double lastAt_ = 0;
    std::size_t streak_ = 0;
    std::array<Launch, kLength> held_;
    std::size_t heldCount_ = 0;
    DeviceStatus health_;

    bool graphsWork_ = true;
    Handle graph_ = nullptr;
    Handle executable_ = nullptr;
    std::array<Handle, kLength> nodes_{};
    std::array<Launch, kLength> inGraph_;
};

} // namespace aira::cuda
