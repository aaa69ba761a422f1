/// A program's side of airad: what the dispatcher calls round each launch.
///
///     const client::Terms terms = client::terms();
///     if (terms.choose(work.cpuSeconds, work.gpuSeconds) == Device::Gpu) {
///         client::beginDevice(Device::Gpu, work);  launch;  client::endDevice(Device::Gpu);
///     } else {
///         const int threads = client::beginCpu(work, team);  run with `threads`;  client::endCpu();
///     }
///
/// The first call registers with the daemon. Later ones read the lease from shared memory and make no system call.
/// With no daemon, or a dead or stopped one, every call still works and restricts nothing. All are thread-safe, may
/// be used after fork, and leave errno alone.
#pragma once

#include "predictor/features.hpp"
#include "protocol/types.hpp"

#include <cstdint>
#include <optional>

namespace aira::client {

using protocol::Device;
using protocol::GpuUuid;

/// What the daemon's policy allows this process now.
struct Terms {
    bool governed = false;   ///< A daemon is in charge. If not, the rest keep their defaults.
    const char* reason = ""; ///< For the trace, such as "airad policy share". Never freed.
    int threads = 0;         ///< The cores granted; 0 is no limit.
    bool contended = false;  ///< Others are using the machine, so timings say little about the kernel.
    bool gpuAllowed = true;
    double cpuSlowdown = 1;      ///< What to multiply a time on an idle CPU by, before comparing devices.
    double gpuSlowdown = 1;      ///< The same for the GPU,
    double gpuStartSlowdown = 1; ///< and for starting it.
    GpuUuid gpu{};               ///< The GPU to open, if it is visible and none is open yet. All zero: any.

    /// The policy's choice, given the times on an idle machine. A `gpuSeconds` of 0 means that it cannot offload.
    [[nodiscard]] Device choose(double cpuSeconds, double gpuSeconds) const {
        const bool gains = gpuSeconds > 0 && gpuSeconds * gpuSlowdown < cpuSeconds * cpuSlowdown;
        return gpuAllowed && gains ? Device::Gpu : Device::Cpu;
    }
};

/// One launch, as well as it is known. The daemon gives the GPU to the programs that gain most by these figures.
struct Work {
    double cpuSeconds = 0;           ///< On all cores of an idle machine; measured or guessed. 0: no idea.
    double gpuSeconds = 0;           ///< With its share of moves and start-up. 0: it cannot offload.
    std::uint64_t deviceBytes = 0;   ///< The device memory that it needs.
    std::uint64_t residentBytes = 0; ///< The device memory that the process holds now.
};

/// The team that a `parallel` construct would get without AIRA.
struct Team {
    int threads = 1;
    bool shrinkable = false; ///< The program cannot tell how many threads run it.
    int enough = 0;          ///< If not 0, the tuner wants no more threads than this. It has counted the resizing.
    protocol::Placement placement = protocol::Placement::Free;
};

Terms terms();
/// `terms().contended` as it last was. Takes no lock, so a whole team can ask at once.
bool wasContended();

/// Asks the daemon's model. This is a round trip, so keep the answer. Empty where no daemon answers.
std::optional<Prediction> predict(const Features& features);

/// Call outside any parallel region, before each outermost one, whether or not it could offload.
/// Returns the threads to run it with: from 1 to `team.threads`, and exactly that unless it is shrinkable.
/// The cost of resizing a team, `threadprivate` data and spinning are all taken care of.
int beginCpu(const Work& work, Team team);
void endCpu();

/// Call round each launch on a device, its copies included. Where GPU users take turns, this waits for ours.
void beginDevice(Device device, const Work& work);
void endDevice(Device device);

/// Call round starting a GPU, from any thread.
void startingGpu(bool starting);
/// Says which GPU the process has opened, whether or not it is the one in the terms.
void openedGpu(const GpuUuid& gpu);

} // namespace aira::client
