/// What a scheduling policy is shown, and what it decides. airad's own policies use nothing else.
///
/// A policy of your own is a class derived from Policy, named in AIRA_POLICY and built as a shared library:
///
///     c++ -std=c++20 -shared -fPIC $(pkg-config --cflags aira) mine.cpp -o mine.so
///     airad --policy ./mine.so
#ifndef AIRA_POLICY_HPP
#define AIRA_POLICY_HPP

#include <cstdint>
#include <span>

namespace aira::airad {

/// Changes whenever this header's types do. airad refuses a library that was built with another.
inline constexpr int kPolicyInterfaceVersion = 2;

/// In place of an index.
inline constexpr int kNone = -1;

/// A slowdown that sends away every kernel that has somewhere else to go.
inline constexpr double kKeepAway = 1e6;

using ClientId = std::uint64_t;

/// What a client has been doing lately.
struct Usage {
    bool onCpu = false; ///< It is on the CPU's running list.
    bool onGpu = false; ///< It is on its GPU's running list.
    double cpuDuty = 1; ///< The part of the time that it spends in parallel regions on the CPU.
    double gpuDuty = 0; ///< The part of the time that it uses its GPU, or waits to.
    int teamWanted = 0; ///< The threads that it asks OpenMP for; 0 until it has launched.
    int teamUsed = 0;
    double gpuGain = 0; ///< How many times faster the GPU runs the kernels that can offload; 0 if none can.
    std::uint64_t deviceBytes = 0;
    std::uint64_t residentBytes = 0;
    int openedGpu = kNone;
    bool startingGpu = false;
    bool threadsAreBound = false; ///< By OpenMP. Its team then keeps its size, whatever the grant.

    [[nodiscard]] bool running() const { return onCpu || onGpu; }
};

struct Client {
    ClientId id = 0; ///< Later clients have larger ones.
    std::uint32_t user = 0;
    bool highPriority = false;
    int confinedTo = 0; ///< The cores that its own affinity mask or quota leaves it; 0 if it has all of ours.
    std::uint64_t confinement = 0; ///< The same for clients that are confined together.
    int gpu = kNone;               ///< The GPU that it has opened, or else the one that it would be sent to.
    Usage usage;
};

/// The clients that are using a device.
struct RunningList {
    int length = 0;
    int highPriority = 0;
};

struct Gpu {
    RunningList running;
    std::uint64_t freeBytes = 0;
};

struct Situation {
    int cores = 1;
    double foreignLoad = 0; ///< How many of the cores are busy with work that is not a running client's.
    RunningList cpu;
    std::span<const Gpu> gpus;
    std::span<const int> domains;    ///< The size of each group of cores that shares a last-level cache or memory node.
    std::span<const Client> clients; ///< Idle ones too, oldest first.

    /// The length that the CPU's running list has with `client` on it.
    [[nodiscard]] int cpuLengthWith(const Client& client) const { return cpu.length + (client.usage.onCpu ? 0 : 1); }

    /// The same for its GPU.
    [[nodiscard]] int gpuLengthWith(const Client& client) const {
        return client.gpu == kNone ? 1 : gpus[client.gpu].running.length + (client.usage.onGpu ? 0 : 1);
    }
};

/// The terms on which a client launches. It takes the device with the least predicted time × slowdown.
struct Grant {
    int threads = 1;
    int longLaunchThreads = 0; ///< If larger, for launches of 0.2 s or more, or of unknown length.
    double cpuSlowdown = 1;
    double gpuSlowdown = 1;
    bool gpuAllowed = true;
    bool takesTurns = false;       ///< It waits for a slice of its GPU's time, rather than collide with others that do.
    bool sleepWhenCrowded = false; ///< Its threads stop spinning while there are more threads than cores.
    bool boosted = false;          ///< It runs at nice -20.
    int domain = kNone;            ///< Where its team should stay.
    double gpuStartSlowdown = 1;   ///< How many times longer than usual it must expect its GPU to take to start.

    bool operator==(const Grant&) const = default;
};

/// Called from one thread, whenever the situation changes. It must not block.
class Policy {
public:
    virtual ~Policy() = default;

    /// Called before each round of grant(), for work that concerns all clients.
    virtual void prepare(const Situation& /*situation*/) {}

    /// An idle client starts launching without asking, so its grant should be what it would get if it were running.
    [[nodiscard]] virtual Grant grant(const Situation& situation, const Client& client) const = 0;
};

} // namespace aira::airad

/// Exports a policy. Use it once in a library, outside any namespace.
// NOLINTBEGIN(bugprone-macro-parentheses): it expands to definitions.
#define AIRA_POLICY(Class)                                                                                             \
    extern "C" __attribute__((visibility("default"))) int aira_policy_version() {                                      \
        return aira::airad::kPolicyInterfaceVersion;                                                                   \
    }                                                                                                                  \
    extern "C" __attribute__((visibility("default"))) aira::airad::Policy* aira_policy_create() {                      \
        return new Class;                                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

#endif
