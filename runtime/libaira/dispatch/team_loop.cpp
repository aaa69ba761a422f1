#include "dispatch/team_loop.hpp"

#include "dispatch/advisor.hpp"
#include "dispatch/offload.hpp"
#include "dispatch/process.hpp"

#include <strings.h>

#include <cstdlib>
#include <cstring>
#include <span>

namespace aira {
namespace {

using std::chrono::milliseconds;
using Arrival = Team::Arrival;

constexpr int kCallOffsForgiven = 1;

bool forced() {
    return Process::get().settings().device != DeviceChoice::Auto;
}

bool isResting(const SiteHints& hints) {
    const double retryAt = hints.retryAt.load(std::memory_order_relaxed);
    return retryAt > 0 && memory::now() < retryAt;
}

bool shouldPropose(const Binding& binding, const aira_loop& loop, int teamSize) {
    if (!Process::get().mayHaveDevice() || binding.loaded->removed.load(std::memory_order_relaxed))
        return false;
    const SiteHints& hints = binding.hints;
    if (hints.meetingsCalledOff.load(std::memory_order_relaxed) > kCallOffsForgiven &&
        memory::now() < hints.meetAgainAt)
        return false;
    return forced() ||
           (loop.iterations > 0 && !isResting(hints) && Advisor::get().worthMeeting(binding, loop, teamSize));
}

/// Waiting costs nothing while the late threads work, but all of it is lost if they wait for us in turn.
milliseconds patience() {
    if (forced())
        return milliseconds(2000);
    return milliseconds(Advisor::get().hasMoved() ? 250 : 20);
}

void noteCallOff(SiteHints& hints) {
    constexpr double kThrift = 50;
    const double lost = std::chrono::duration<double>(patience()).count();
    hints.meetAgainAt = memory::now() + kThrift * lost * ++hints.meetingsCalledOff;
}

/// Spinning on a shared core only delays the thread that is awaited.
bool maySpin(int teamSize) {
    static const bool passive = [] {
        const char* policy = secure_getenv("OMP_WAIT_POLICY");
        return policy != nullptr && strcasecmp(policy, "passive") == 0;
    }();
    return !passive && teamSize <= Process::get().cores() && !client::terms().contended;
}

/// Thread 0 launches with its own variables, which is right only if the others' are the same.
std::string disagreement(const aira_kernel& kernel, const aira_loop& mine, const aira_loop& theirs) {
    if (theirs.site != mine.site || theirs.iterations != mine.iterations)
        return "its threads are not all at the same loop";
    for (const aira_uniform& uniform : std::span(kernel.uniforms, kernel.uniform_count)) {
        const void* a = mine.slots[uniform.slot];
        const void* b = theirs.slots[uniform.slot];
        if (a != b && (uniform.size == 0 || std::memcmp(a, b, uniform.size) != 0))
            return std::string("'") + uniform.name + "' differs from thread to thread";
    }
    return "";
}

Team::Turn nextTurn(Member& member) {
    return {++member.loops, static_cast<unsigned>(member.teamSize), member.threadNumber == 0};
}

} // namespace

TeamLoopOutcome agreeOnLoop(Member& member, Binding& binding, const aira_loop& loop, Launch* launch,
                            Launch::Situation situation) {
    Team& team = *member.team;
    const Team::Turn turn = nextTurn(member);
    Arrival arrival = Arrival::RunHere;
    bool spin = false;
    if (team.join(turn, loop, !team.proposed(turn.loop) && shouldPropose(binding, loop, member.teamSize))) {
        spin = maySpin(member.teamSize);
        arrival = team.attend(turn, patience(), spin);
    }
    if (arrival == Arrival::CalledOff)
        noteCallOff(binding.hints);
    situation.teamIsHere = arrival == Arrival::Met;
    if (!situation.teamIsHere)
        return {{launch != nullptr && launch->offload(loop, situation)}, false};
    if (launch == nullptr) {
        Seat seat{&loop, static_cast<std::uint64_t>(member.threadNumber)};
        if ((binding.kernel->flags & AIRA_KERNEL_BY_SHARES) != 0)
            team.sit(seat);
        const bool agrees = disagreement(*binding.kernel, loop, team.leadersLoop()).empty();
        return {team.follow(turn, agrees ? nullptr : &loop, spin), true};
    }

    if (binding.hints.meetingsCalledOff.load(std::memory_order_relaxed) != 0)
        binding.hints.meetingsCalledOff.store(0, std::memory_order_relaxed);
    if (const aira_loop* dissent = team.lead(turn, spin))
        situation.obstacle = launch->keep(disagreement(*binding.kernel, loop, *dissent));
    situation.seats = team.takeSeats();
    const bool offloaded = launch->offload(loop, situation);
    const Team::Verdict verdict{offloaded, launch->part()};
    team.announce(turn.loop, verdict);
    return {verdict, true};
}

void holdTeam(Member& member, const aira_loop& loop) {
    Team& team = *member.team;
    const Team::Turn turn = nextTurn(member);
    const bool spin = maySpin(member.teamSize);
    team.join(turn, loop, true);
    team.attend(turn, std::nullopt, spin);
    if (turn.leader)
        team.lead(turn, spin);
    else
        team.follow(turn, nullptr, spin);
}

void dismissTeam(Member& member) {
    member.team->announce(member.loops, {});
}

} // namespace aira
