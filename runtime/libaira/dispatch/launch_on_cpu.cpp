/// The part of a Launch that chooses a team and a version, and times them.
#include "client/openmp_runtime.hpp"
#include "client/pinning.hpp"
#include "device/helper_thread.hpp"
#include "dispatch/advisor.hpp"
#include "dispatch/launch_notes.hpp"
#include "dispatch/process.hpp"
#include "dispatch/tuning/kernel_tuning.hpp"

#include <cmath>
#include <utility>

namespace aira {
namespace {

/// So that a profile does not charge that to the first kernel, which may run only once.
void createTeamOnce(int threads) {
    static constinit std::atomic<bool> created{false};
    if (const auto parallel = client::openMpRuntime().parallel; parallel != nullptr && !created.exchange(true))
        parallel([](void*) {}, nullptr, threads, 0);
}

/// The last team took a few ticks of the scheduler, as it would with two threads on one CPU.
thread_local bool mayHaveStalled = false;
constexpr double kShortestStall = 2e-3;
constexpr double kLongestStall = 50e-3;

bool deviceIsStarting() {
    return memory::deviceState() == memory::DeviceState::Opening;
}

/// The thread that starts the GPU would take turns with one of a full team, for which all would wait at each barrier.
/// 0 if the team need not shrink.
int threadsBesideStart(int team) {
    constexpr int kLeastTeam = 4;
    return team >= kLeastTeam && deviceIsStarting() && team == static_cast<int>(helperCores()) ? team - 1 : 0;
}

} // namespace

void Launch::tune(const aira_loop& loop, const Situation& situation, bool shrinkable) {
    tuning::KernelTuning* tuning = binding_.tuning.load(std::memory_order_acquire);
    if (tuning == nullptr)
        return;
    // Placement takes what is left after a part for a new launch, which must not bring a move nearer.
    const bool measurable = (situation.teamIsHere || size_.threads == 1) && !teamIsShort_ && part_ == 0 &&
                            !Process::get().settings().verify;
    const bool divisible = measurable && binding_.reason == nullptr && cause_ != LaunchCause::WarmUp &&
                           isDivisible(loop, situation, std::uint64_t{8} * size_.threads);
    const auto choice =
        split_ == nullptr ? tuning->begin(loop, size_.threads, {measurable, shrinkable, divisible}) : std::nullopt;
    if (!choice) {
        option_.version = tuning->versionFor(loop, size_.threads);
        return;
    }
    tuned_ = true;
    option_ = choice->option;
    isTrial_ = choice->isTrial;
    partIsTuners_ = choice->part > 0;
    part_ = std::max(part_, choice->part);
}

void Launch::claimCores(bool shrinkable) {
    if (Process::get().settings().profile)
        createTeamOnce(size_.threads);
    const int enough = option_.threads > 0 || tuned_ ? option_.threads : threadsBesideStart(size_.threads);
    granted_ = client::beginCpu({.cpuSeconds = cpuSeconds_, .gpuSeconds = gpuSeconds_},
                                {size_.threads, shrinkable, enough, option_.placement});
    if (std::exchange(mayHaveStalled, false) && granted_ > 1 && Process::get().teamSpins(granted_))
        client::partTeam(granted_);
    if (shrinkable && granted_ < size_.threads) {
        programThreads_ = binding_.openmp.get_max_threads();
        binding_.openmp.set_num_threads(granted_);
    }
}

void Launch::dispenseWithTeam() {
    programThreads_ = binding_.openmp.get_max_threads();
    binding_.openmp.set_num_threads(1);
}

void Launch::beginOnCpu() {
    copiesAtStart_ = Process::get().copyCount();
    start_ = memory::now();
}

void Launch::endOnCpu(const aira_loop* loop, bool traced) {
    const double seconds = memory::now() - start_;
    if (programThreads_ > 0)
        binding_.openmp.set_num_threads(programThreads_);
    if (granted_ > 0) {
        client::endCpu();
        threadsCourse.ranInParallel(seconds);
        mayHaveStalled = seconds > kShortestStall && seconds < kLongestStall;
        binding_.hints.cpuSeconds.store(seconds * granted_ / size_.threads, std::memory_order_relaxed);
    }
    if (binding_.reason != nullptr && traced && size_.threads > 1)
        threadsCourse.ranBoundToCpu(start_, seconds);
    if (tuned_)
        binding_.tuning.load()->end(seconds);
    if (coasting_)
        Advisor::coasted(binding_, seconds, site_.kind == AIRA_SITE_TEAM_LOOP && !client::mustRest());
    if (advised_ && !partIsTuners_) {
        const bool undisturbed = copiesAtStart_ == static_cast<std::uint32_t>(Process::get().copyCount()) &&
                                 (part_ > 0 || !deviceIsStarting());
        const bool asTuned = !isTrial_ && (programThreads_ == 0 || granted_ == option_.threads);
        const bool representative = undisturbed && asTuned && !teamIsShort_ && !client::terms().contended;
        if (part_ == 0)
            Advisor::get().ranOnCpu(binding_, size_, seconds, representative);
        else if (representative && loop != nullptr)
            Advisor::get().measuredPart(binding_, size_, seconds,
                                        std::pow(static_cast<double>(part_) / loop->trips, tapers() ? 2 : 1));
    }
    if (notes_ && notes_->verification)
        reportDifferences();
    if (traced)
        account(granted_ > 0 ? granted_ : size_.threads, seconds);
    if (traced && split_ == nullptr)
        writeTrace(loop, seconds);
}

} // namespace aira
