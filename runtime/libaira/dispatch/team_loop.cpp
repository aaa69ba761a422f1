#include "dispatch/team_loop.hpp"

#include "dispatch/advisor.hpp"
#include "dispatch/offload.hpp"
#include "dispatch/process.hpp"
#include "dispatch/tuning/kernel_tuning.hpp"

#include <cstring>
#include <span>

namespace aira {
namespace {

using std::chrono::milliseconds;
using Arrival = Team::Arrival;

constexpr int kCallOffsForgiven = 1;

bool isResting(const SiteHints& hints) {
    const double retryAt = hints.retryAt.load(std::memory_order_relaxed);
    return retryAt > 0 && memory::now() < retryAt;
}

bool shouldPropose(const Member& member, const Binding& binding, const aira_loop& loop) {
    const SiteHints& hints = binding.hints;
    if (hints.meetingsCalledOff.load(std::memory_order_relaxed) > kCallOffsForgiven &&
        memory::now() < hints.meetAgainAt)
        return false;
    if (const tuning::KernelTuning* tuning = binding.tuning; tuning != nullptr && tuning->wantsMeeting())
        return true;
    if (binding.reason != nullptr || !Process::get().mayHaveDevice() ||
        binding.loaded->removed.load(std::memory_order_relaxed))
        return false;
    if (Process::get().settings().forcesDevice())
        return true;
    if (loop.iterations == 0 || isResting(hints))
        return false;
    if (const std::optional<bool> worth = Advisor::get().worthMeeting(binding, loop))
        return *worth;
    return !member.team->awaitProposal(member.loops) && Advisor::isOutsize(binding, loop, member.teamSize);
}

/// Waiting costs nothing while the late threads work, but all of it is lost if they wait for us in turn.
milliseconds patience() {
    if (Process::get().settings().forcesDevice())
        return milliseconds(2000);
    return milliseconds(Advisor::get().hasMoved() ? 250 : 20);
}

void noteCallOff(SiteHints& hints) {
    constexpr double kThrift = 50;
    const double lost = std::chrono::duration<double>(patience()).count();
    hints.meetAgainAt = memory::now() + kThrift * lost * ++hints.meetingsCalledOff;
}

/// Thread 0 launches with its own variables, which is right only if the others' are the same.
/// Everything that is compared lies in other cores' caches, so each step is asked of all of them at once.
std::string disagreement(const aira_kernel& kernel, const aira_loop& mine, std::span<const Seat> seats) {
    const std::span uniforms(kernel.uniforms, kernel.uniform_count);
    for (const Seat& seat : seats) {
        __builtin_prefetch(seat.loop);
        __builtin_prefetch(&seat.loop->iterations);
    }
    for (const Seat& seat : seats) {
        if (seat.loop->site != mine.site || seat.loop->iterations != mine.iterations)
            return "its threads are not all at the same loop";
        for (const aira_uniform& uniform : uniforms)
            __builtin_prefetch(&seat.loop->slots[uniform.slot]);
    }
    for (const Seat& seat : seats) {
        for (const aira_uniform& uniform : uniforms)
            __builtin_prefetch(seat.loop->slots[uniform.slot]);
    }
    for (const Seat& seat : seats) {
        for (const aira_uniform& uniform : uniforms) {
            const void* a = mine.slots[uniform.slot];
            const void* b = seat.loop->slots[uniform.slot];
            if (a != b && (uniform.size == 0 || std::memcmp(a, b, uniform.size) != 0))
                return std::string("'") + uniform.name + "' differs from thread to thread";
        }
    }
    return "";
}

Arrival attend(Member& member, const aira_loop& loop, std::optional<milliseconds> patience, Team::Verdict& verdict) {
    const Team::Turn turn{member.loops, static_cast<unsigned>(member.teamSize),
                          static_cast<unsigned>(member.threadNumber), patience,
                          Process::get().teamSpins(member.teamSize)};
    return member.team->attend(turn, loop, verdict);
}

} // namespace

bool passByLoop(Member& member, const aira_loop& loop) {
    Binding* binding = bindingOf(*loop.site);
    if (binding == nullptr || loop.done > 0 || loop.aira_split != nullptr || member.teamSize == 1 ||
        binding->tuning.load(std::memory_order_relaxed) != nullptr || member.level != binding->openmp.get_level() ||
        !Advisor::mayPass(*binding, loop, member.threadNumber == 0))
        return false;
    const bool passed = member.team->passBy(
        {member.loops + 1, static_cast<unsigned>(member.teamSize), static_cast<unsigned>(member.threadNumber)});
    member.loops += passed ? 1 : 0;
    return passed;
}

TeamLoopOutcome agreeOnLoop(Member& member, Binding& binding, const aira_loop& loop, Launch* launch,
                            Launch::Situation situation) {
    Team& team = *member.team;
    const std::uint64_t number = ++member.loops;
    Arrival arrival = Arrival::RunHere;
    Team::Verdict verdict;
    // In the middle of a split, only thread 0 knows what is left. All have just passed a barrier, so all will come.
    const bool splitting = loop.aira_split != nullptr;
    if (team.join(number, splitting || (!team.proposed(number) && shouldPropose(member, binding, loop))))
        arrival = attend(member, loop, splitting ? std::nullopt : std::optional(patience()), verdict);
    if (arrival == Arrival::CalledOff)
        noteCallOff(binding.hints);
    situation.teamIsHere = arrival == Arrival::Met;
    if (launch == nullptr)
        return {verdict, situation.teamIsHere};
    if (!situation.teamIsHere) {
        launch->offload(loop, situation);
        launch->tune(loop, situation, false);
        return {};
    }

    if (binding.hints.meetingsCalledOff.load(std::memory_order_relaxed) != 0)
        binding.hints.meetingsCalledOff.store(0, std::memory_order_relaxed);
    situation.seats = team.seats(member.teamSize);
    if (binding.reason == nullptr) {
        if (std::string problem = disagreement(*binding.kernel, loop, situation.seats); !problem.empty())
            situation.obstacle = launch->keep(std::move(problem));
    }
    const bool offloaded = launch->offload(loop, situation);
    if (!offloaded)
        launch->tune(loop, situation, false);
    verdict = launch->verdict(offloaded);
    team.announce(number, verdict);
    return {verdict, true};
}

void holdTeam(Member& member, const aira_loop& loop) {
    Team::Verdict unused;
    member.team->join(++member.loops, true);
    attend(member, loop, std::nullopt, unused);
}

void dismissTeam(Member& member) {
    member.team->announce(member.loops, {});
}

} // namespace aira
