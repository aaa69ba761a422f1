// The entry points of stub.h, versions.h and image.h. They keep their objects in the `state` that the caller provides.

#include "client/rest.hpp"
#include "dispatch/advisor.hpp"
#include "dispatch/launch.hpp"
#include "dispatch/process.hpp"
#include "dispatch/program_state.hpp"
#include "dispatch/team_loop.hpp"
#include "dispatch/tuning/kernel_tuning.hpp"
#include "memory/local_arrays.hpp"

#include <aira/versions.h>

#include <algorithm>
#include <cmath>
#include <new>

namespace aira {
namespace {

constexpr std::uint64_t kManyLoops = 8; // Passing by fewer would not pay for the team's seats.

struct RegionState {
    Team team;
    std::optional<Launch> launch;
    Binding* binding = nullptr;
    RegionState* outer = nullptr;
    std::atomic<bool> heldLoop{false};
    int fullTeam = 0; ///< For a region whose team AIRA may have made smaller; else 0.
    bool usedCpu = false;
    bool hadManyLoops = false; ///< The last time.
};

struct MemberState {
    Member member;
    RegionState* region = nullptr;
    MemberState* outer = nullptr;
};

struct LoopState {
    std::optional<Launch> launch; ///< Only for the thread that decides.
    Member* verifying = nullptr;  ///< Set if the team must meet again at the end.
    int version = flags::kOriginal;
};

thread_local MemberState* currentMember = nullptr;

template <class State, class Owner>
State& create(Owner* owner) {
    static_assert(sizeof(State) <= sizeof owner->state && alignof(State) <= alignof(unsigned long));
    return *new (owner->state) State;
}

template <class State, class Owner>
State& stateOf(Owner* owner) {
    return *std::launder(reinterpret_cast<State*>(owner->state));
}

/// The team that a `parallel` construct would get here. `requested` is as in aira_loop.threads.
int teamSize(const aira_openmp& openmp, int requested) {
    if (openmp.get_active_level() >= openmp.get_max_active_levels())
        return 1;
    return std::max(std::min(requested > 0 ? requested : openmp.get_max_threads(), openmp.get_thread_limit()), 1);
}

/// Why no launch of this team may offload, whatever its kernel.
const char* obstacleOf(int threads, const ProgramState& program) {
    // A program that sees one thread may have chosen code that is not safe with more.
    if (threads == 1)
        return "its team has only one thread";
    if (!program.defaultArithmetic())
        return "the program has changed the rounding mode or enabled floating-point traps";
    return nullptr;
}

/// Recursive programs enter millions of nested regions that get one thread. Those have nothing to decide, and their
/// time belongs to the region round them.
bool needsNoLaunch(const Binding& binding, int threads) {
    return threads == 1 && binding.openmp.get_level() > 0 &&
           binding.tuning.load(std::memory_order_relaxed) == nullptr && !Process::get().trace().enabled() &&
           tuning::Governor::ifActive() == nullptr && !client::mustRest();
}

void markEnclosingRegion(RegionState* region) {
    if (region != nullptr && !region->heldLoop.load(std::memory_order_relaxed))
        region->heldLoop.store(true, std::memory_order_relaxed);
}

RegionState* currentRegion() {
    return currentMember != nullptr ? currentMember->region : nullptr;
}

void noteLaunch() {
    markEnclosingRegion(currentRegion());
    threadsCourse.launched();
}

/// Only for thread 0. The others read this cache line at every loop, so it is written once.
void markUseOfCpu(RegionState* region) {
    if (region != nullptr && region->fullTeam > 0 && !region->usedCpu)
        region->usedCpu = true;
}

bool passesBy(const aira_loop& loop) {
    if (loop.site->kind != AIRA_SITE_TEAM_LOOP || currentMember == nullptr ||
        (currentMember->member.loops < kManyLoops && !currentRegion()->hadManyLoops) ||
        !passByLoop(currentMember->member, loop))
        return false;
    if (currentMember->member.threadNumber == 0)
        markUseOfCpu(currentRegion());
    return true;
}

void obey(const Team::Verdict& verdict, aira_loop& loop) {
    loop.aira_part = verdict.part;
    loop.aira_skipped = verdict.skipped;
    loop.aira_split = verdict.split;
}

aira_outcome beginParallelLoop(aira_loop& loop, Binding& binding, const ProgramState& program, const void* frame) {
    const int threads = teamSize(binding.openmp, loop.threads);
    if (needsNoLaunch(binding, threads))
        return AIRA_RUN_HERE;
    noteLaunch();
    Launch& launch = stateOf<LoopState>(&loop).launch.emplace(binding, *loop.site, threads);
    const Launch::Situation situation{.obstacle = obstacleOf(threads, program), .stackFloor = frame};
    if (launch.offload(loop, situation))
        return AIRA_DONE_LEADER;
    const bool outermost = binding.openmp.get_level() == 0;
    const bool shrinkable = outermost && binding.anyTeam && loop.threads == 0;
    launch.tune(loop, situation, shrinkable);
    obey(launch.verdict(false), loop);
    if (outermost)
        launch.claimCores(shrinkable);
    return AIRA_RUN_HERE;
}

aira_outcome beginTeamLoop(aira_loop& loop, Binding& binding, const ProgramState& program, const void* frame) {
    auto& state = stateOf<LoopState>(&loop);
    const aira_openmp& openmp = binding.openmp;
    const bool joined = currentMember != nullptr && currentMember->member.level == openmp.get_level();
    Member* member = joined ? &currentMember->member : nullptr;
    const int present = joined ? member->teamSize : openmp.get_num_threads();
    const int threads = joined ? std::max(present, currentRegion()->fullTeam) : present;
    if (needsNoLaunch(binding, threads))
        return AIRA_RUN_HERE;
    noteLaunch();
    if ((joined ? member->threadNumber : openmp.get_thread_num()) == 0)
        state.launch.emplace(binding, *loop.site, threads);
    Launch* launch = state.launch ? &*state.launch : nullptr;
    Launch::Situation situation{
        .obstacle = obstacleOf(threads, program), .teamIsShort = present < threads, .stackFloor = frame};

    // Every thread must come to the same conclusion here, so this uses nothing that can change or differ.
    const Settings& settings = Process::get().settings();
    const tuning::KernelTuning* tuning = binding.tuning.load(std::memory_order_acquire);
    const bool hasVersions = tuning != nullptr && tuning->hasVersions();
    const bool stays = binding.reason != nullptr || settings.device == DeviceChoice::Cpu;
    if (!joined || threads == 1 || (stays && !hasVersions)) {
        if (situation.obstacle == nullptr)
            situation.obstacle = "its team was started by a region that AIRA does not follow";
        situation.teamIsHere = false;
        if (launch != nullptr) {
            launch->offload(loop, situation);
            launch->tune(loop, situation, false);
        } else if (hasVersions) {
            state.version = tuning->versionFor(loop, threads);
        }
        return AIRA_RUN_HERE;
    }

    const TeamLoopOutcome outcome = agreeOnLoop(*member, binding, loop, launch, situation);
    if (outcome.verdict.offloaded)
        return launch != nullptr || (binding.kernel->flags & AIRA_KERNEL_BY_SHARES) != 0 ? AIRA_DONE_LEADER
                                                                                         : AIRA_DONE_FOLLOWER;
    obey(outcome.verdict, loop);
    if (launch == nullptr && hasVersions)
        state.version = tuning->versionFor(loop, threads);
    if (outcome.met && settings.verify)
        state.verifying = member;
    return AIRA_RUN_HERE;
}

[[gnu::destructor]] void atExit() {
    const ProgramState program;
    Advisor::saveHistory();
    Process::saveOpenSeconds();
    tuning::KernelTuning::finishAll();
    memory::leaveDevice();
}

} // namespace
} // namespace aira

using namespace aira;

int aira_loop_begin(aira_loop* loop) {
    if (loop->site->version != AIRA_ABI_VERSION)
        return AIRA_RUN_HERE;
    auto& state = create<LoopState>(loop);
    if (passesBy(*loop))
        return AIRA_RUN_HERE;
    const ProgramState program;
    const void* frame = __builtin_frame_address(0);
    Binding& binding = bind(*loop->site, loop->instance);
    const aira_outcome outcome = loop->site->kind == AIRA_SITE_TEAM_LOOP
                                     ? beginTeamLoop(*loop, binding, program, frame)
                                     : beginParallelLoop(*loop, binding, program, frame);
    if (outcome == AIRA_RUN_HERE && state.launch && loop->site->kind == AIRA_SITE_TEAM_LOOP)
        markUseOfCpu(currentRegion());
    if (outcome != AIRA_RUN_HERE) {
        state.launch.reset();
    } else if (state.launch) {
        state.version = state.launch->version();
        state.launch->beginOnCpu();
    }
    return outcome;
}

void aira_offer_versions(aira_loop* loop, const char* table) {
    if (loop->site->version != AIRA_ABI_VERSION)
        return;
    const ProgramState program;
    tuning::KernelTuning::of(bind(*loop->site, loop->instance), *loop->site, table);
}

int aira_chosen_version(aira_loop* loop) {
    // A version is given its last trip, which an empty loop does not have.
    return loop->site->version == AIRA_ABI_VERSION && loop->iterations > 0 ? stateOf<LoopState>(loop).version
                                                                           : flags::kOriginal;
}

void aira_loop_end(aira_loop* loop) {
    if (loop->site->version != AIRA_ABI_VERSION)
        return;
    auto& state = stateOf<LoopState>(loop);
    if (!state.launch && state.verifying == nullptr)
        return;
    const ProgramState program;
    // While thread 0 compares, no other may be still in the loop or already past it.
    if (state.verifying != nullptr)
        holdTeam(*state.verifying, *loop);
    if (!state.launch)
        return;
    state.launch->endOnCpu(loop);
    state.launch.reset();
    if (state.verifying != nullptr)
        dismissTeam(*state.verifying);
}

void aira_region_begin(aira_region* region) {
    if (region->site->version != AIRA_ABI_VERSION)
        return;
    const ProgramState program;
    auto& state = create<RegionState>(region);
    Binding& binding = bind(*region->site, nullptr);
    state.binding = &binding;
    state.outer = currentRegion();
    state.hadManyLoops = binding.hints.hadManyLoops.load(std::memory_order_relaxed);
    const int threads = teamSize(binding.openmp, region->threads);
    if (needsNoLaunch(binding, threads))
        return;
    Launch& launch = state.launch.emplace(binding, *region->site, threads);
    launch.stay(binding.reason);
    if (binding.openmp.get_level() == 0) {
        state.fullTeam = binding.anyTeam && region->threads == 0 ? threads : 0;
        if (state.fullTeam > 1 && binding.hints.regionsWithoutTeam.load(std::memory_order_relaxed) > 0)
            launch.dispenseWithTeam();
        else
            launch.claimCores(state.fullTeam > 0);
    }
    launch.beginOnCpu();
}

void aira_region_end(aira_region* region) {
    if (region->site->version != AIRA_ABI_VERSION)
        return;
    const ProgramState program;
    auto& state = stateOf<RegionState>(region);
    // Should the next one's loops come back to the CPU, they have one thread. So it must be short, or the cores taken.
    constexpr double kShortRegionSeconds = 2e-3;
    if (state.fullTeam > 0) {
        // One long region is forgiven, since it may have waited for the launches of many before it.
        std::atomic<int>& credit = state.binding->hints.regionsWithoutTeam;
        const bool isShort = state.launch->secondsOnCpu() < kShortRegionSeconds || client::wasContended();
        credit = !state.heldLoop || state.usedCpu ? 0 : isShort ? 2 : std::max(credit - 1, 0);
    }
    // Its loops have their own events, and time must not be counted twice.
    if (state.launch)
        state.launch->endOnCpu(nullptr, !state.heldLoop);
    if (state.heldLoop)
        markEnclosingRegion(state.outer);
    std::destroy_at(&state);
}

void aira_region_join(aira_region* region, aira_member* member) {
    if (region->site->version != AIRA_ABI_VERSION)
        return;
    auto& shared = stateOf<RegionState>(region);
    const aira_openmp& openmp = shared.binding->openmp;
    auto& state = create<MemberState>(member);
    state = {{&shared.team, 0, openmp.get_level(), openmp.get_thread_num(), openmp.get_num_threads()},
             &shared,
             currentMember};
    currentMember = &state;
}

void aira_region_leave(aira_member* member) {
    if (currentMember != static_cast<void*>(member->state))
        return;
    const RegionState& region = *currentMember->region;
    const bool many = currentMember->member.loops > kManyLoops;
    if (currentMember->member.threadNumber == 0 && many != region.hadManyLoops)
        region.binding->hints.hadManyLoops.store(many, std::memory_order_relaxed);
    currentMember = currentMember->outer;
}

int aira_trip(unsigned long id, double counter, double bound, double step, int goesOn, int touches) {
    const ProgramState program;
    if (goesOn != 0)
        threadsCourse.trip(id, std::abs(bound - counter), step, memory::now, static_cast<aira_touch>(touches));
    else
        threadsCourse.leave(id);
    return goesOn;
}

void* aira_array_take(unsigned long bytes, int zeroed) {
    const ProgramState program;
    return Process::get().mayHaveDevice() ? memory::takeLocalArray(bytes, AIRA_ARRAY_ALIGNMENT, zeroed != 0) : nullptr;
}

void aira_array_release(void* array) {
    const ProgramState program;
    memory::releaseLocalArray(array);
}

void aira_image_add(const aira_image* image) {
    const ProgramState program;
    Process::get(); // Bad settings are reported even if no kernel runs.
    addImage(*image);
    if (image->version == AIRA_ABI_VERSION)
        memory::addImage(*image);
}

void aira_image_remove(const aira_image* image) {
    const ProgramState program;
    removeImage(*image);
    if (image->version == AIRA_ABI_VERSION)
        memory::removeImage(*image);
}
