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
std::string disagreement(const aira_kernel& kernel, const aira_loop& mine, const Seat* seats) {
    for (const Seat* seat = seats; seat != nullptr; seat = seat->next) {
        const aira_loop& theirs = *seat->loop;
        if (theirs.site != mine.site || theirs.iterations != mine.iterations)
            return "its threads are not all at the same loop";
        for (const aira_uniform& uniform : std::span(kernel.uniforms, kernel.uniform_count)) {
            const void* a = mine.slots[uniform.slot];
            const void* b = theirs.slots[uniform.slot];
            if (a != b && (uniform.size == 0 || std::memcmp(a, b, uniform.size) != 0))
                return std::string("'") + uniform.name + "' differs from thread to thread";
        }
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
    Seat seat{&loop};
    Arrival arrival = Arrival::RunHere;
    if (team.join(turn, !team.proposed(turn.loop) && shouldPropose(binding, loop, member.teamSize)))
        arrival = team.attend(turn, seat, patience(), maySpin(member.teamSize));
    if (arrival == Arrival::CalledOff)
        noteCallOff(binding.hints);
    if (launch == nullptr)
        return {arrival == Arrival::Offloaded, arrival == Arrival::Offloaded || arrival == Arrival::Declined};

    situation.teamIsHere = arrival == Arrival::Lead;
    if (!situation.teamIsHere)
        return {launch->offload(loop, situation), false};

    binding.hints.meetingsCalledOff.store(0, std::memory_order_relaxed);
    if (std::string reason = disagreement(*binding.kernel, loop, team.seats()); !reason.empty())
        situation.obstacle = launch->keep(std::move(reason));
    const bool offloaded = launch->offload(loop, situation);
    team.announce(turn.loop, offloaded);
    return {offloaded, true};
}

void holdTeam(Member& member, const aira_loop& loop) {
    const Team::Turn turn = nextTurn(member);
    Seat seat{&loop};
    member.team->join(turn, true);
    member.team->attend(turn, seat, std::nullopt, maySpin(member.teamSize));
}

void dismissTeam(Member& member) {
    member.team->announce(member.loops, false);
}

} // namespace aira
