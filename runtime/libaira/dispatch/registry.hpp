#pragma once

#include "dispatch/placement/contest.hpp"

#include <aira/image.h>
#include <aira/stub.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

namespace aira {

namespace tuning {
class KernelTuning;
}

/// An image, and the addresses of the executable or library that holds it. Never freed.
struct LoadedImage {
    const aira_image* image = nullptr;
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    std::atomic<bool> removed{false};
    LoadedImage* next = nullptr;
};

/// What one site's launches have shown, kept where threads can read it without a lock.
struct SiteHints {
    struct Expected {
        float cpuSeconds, gpuSeconds;
    };

    std::atomic<std::uint64_t> cpuSinceMove{0}; ///< Placer::moves() when placement last chose the CPU for it.
    std::atomic<bool> dataAway{false};     ///< Its group was on the GPU then, so a launch of another size may go there.
    std::atomic<double> largestWork{0};    ///< That placement has seen.
    std::atomic<double> cpuSeconds{0};     ///< Of its last launch there.
    std::atomic<int> coastingWidth{0};     ///< The bits in the iteration counts of launches that may coast; 0 for none.
    std::atomic<int> meetingsCalledOff{0}; ///< In a row.
    std::atomic<double> meetAgainAt{0};
    std::atomic<double> retryAt{0};            ///< Until then placement leaves it alone, because of
    std::atomic<const char*> refusal{nullptr}; ///< this, which is never freed.
    std::atomic<int> timesGivenUp{0};
    std::atomic<int> regionsWithoutTeam{0}; ///< Above 0 if it has lately been short, with all its loops on a device.
    std::atomic<bool> hadManyLoops{false};  ///< Of a region, the last time.
    std::atomic<bool> reportedDifference{false};

    // These change at every launch, so they have a cache line of their own.
    alignas(64) std::atomic<std::uint64_t> coastedLaunches{0};
    std::atomic<double> coastedSeconds{0};
    std::atomic<int> untimedLaunches{0}; ///< That have been counted ahead, and are still to come.
    std::atomic<int> gpuCoasts{0};       ///< Launches that may go to the GPU unasked; the rest are for those.
    std::atomic<int> gpuCoasted{0};
    std::atomic<std::uint64_t> gpuIterations{0};
    std::atomic<std::uint64_t> gpuSinceMove{0};
    std::atomic<Expected> gpuExpected{};

    /// After a refusal that cost `wasted` seconds. The next launch may have other arguments, so placement tries again,
    /// but seldom enough to waste only 2%. Only the first reason is kept, so that those with figures cannot pile up.
    void rest(std::string_view reason, double wasted);
};

/// A site, joined to its kernel. Made at its first launch, and never freed.
struct Binding {
    std::size_t number = 0; ///< Counts from 0 in the process.
    const LoadedImage* loaded = nullptr;
    const aira_kernel* kernel = nullptr;       ///< May be set although `reason` is.
    const char* reason = nullptr;              ///< Why it can never offload, or null.
    bool anyTeam = false;                      ///< The program cannot tell how many threads run it.
    aira_openmp openmp{};                      ///< Every function is callable.
    std::vector<aira_expression> instructions; ///< The slice that gives aira_kernel.instructions.
    SiteHints hints;
    std::atomic<tuning::KernelTuning*> tuning{nullptr};
    std::atomic<void (*)(const void*, std::uint64_t)> hostEntry{nullptr}; ///< See mergeStates().

    /// By the magnitude of the work, and a bit for each variant that can run. Nobody waits for the lock.
    std::map<std::pair<int, unsigned>, placement::Contests> contests;
    std::mutex contestsMutex;
};

// These take no lock, so a fork or a library's constructor can come at any moment.
void addImage(const aira_image& image);
void removeImage(const aira_image& image);

/// `instance` is aira_loop.instance.
Binding& bind(aira_site& site, const char* instance);
/// Null before the first of those.
inline Binding* bindingOf(aira_site& site) {
    return static_cast<Binding*>(std::atomic_ref(site.state).load(std::memory_order_acquire));
}

/// The OpenMP runtime of the first image, else of the process, if it has one.
std::optional<aira_openmp> anyOpenMp();

} // namespace aira
