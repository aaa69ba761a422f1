#include "dispatch/tuning/tuner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace aira::tuning {
namespace {

constexpr double kThrift = 0.05;
constexpr std::size_t kTrials = 3;
constexpr double kNearEnough = 0.85; // The advantage from which a challenger deserves another trial,
constexpr double kBetter = 1.02;     // the one at which it wins,
constexpr double kFarBetter = 1.2;   // and the one at which a single trial is enough.
constexpr double kSteady = 1.2;      // Between the turns before and after a trial.
constexpr double kStray = 1.5;
constexpr unsigned kCheckPeriod = 32;
constexpr double kTurnSeconds = 1.5e-3;
/// libgomp takes up to 2 ms to resize a team, and the next kernel pays as much to get its threads back.
constexpr double kResizedTurnSeconds = 50e-3;
constexpr double kWorthAnAliasCheck = 20e-6;
constexpr double kPartOfLaunch = 1.0 / 64;
constexpr double kInstructionSeconds = 3e-10; // On one core; until something has been measured.

/// A team of one leaves the other threads alone.
bool resizes(Option option) {
    return option.threads > 1 || option.placement != Placement::Free;
}

bool isUnaliased(int version) {
    return version != flags::kOriginal && flags::FlagSet::withId(version).unaliased;
}

bool suits(Option option, const Occasion& occasion) {
    return std::ranges::find(occasion.versions, option.version) != occasion.versions.end() &&
           (option.threads == 0 || (occasion.shrinkable && option.threads < occasion.team)) &&
           occasion.allows(option.version);
}

} // namespace

/// Of two samples the mean, so that one lucky trial decides nothing.
double Tuner::timeOf(Option option) const {
    const auto known = findings_.times.find(option);
    if (known == findings_.times.end() || known->second.empty())
        return 1;
    const std::span values = known->second.values();
    return values.size() == 2 ? std::sqrt(values[0] * values[1]) : known->second.median();
}

double Tuner::secondsOf(const Occasion& occasion) const {
    return occasion.work *
           (findings_.pace > 0 ? findings_.pace * timeOf(findings_.best) : kInstructionSeconds / occasion.team);
}

double Tuner::advantageOf(Option option, double time, const Occasion& occasion) const {
    const double unit = secondsOf(occasion) / timeOf(findings_.best);
    return occasion.advantage(option, time * unit, findings_.best, timeOf(findings_.best) * unit);
}

std::vector<Option> Tuner::neighbours(const Occasion& occasion) const {
    const Option best = findings_.best;
    const double seconds = secondsOf(occasion);
    std::vector<Option> found;
    for (const int version : occasion.versions) {
        if (!isUnaliased(version) || seconds >= kWorthAnAliasCheck)
            found.push_back({version, best.threads, best.placement});
    }
    if (!occasion.shrinkable)
        return found;
    const int threads = best.threads > 0 ? best.threads : occasion.team;
    found.push_back({best.version, 0});
    if (seconds >= kResizedTurnSeconds) {
        for (const int other : {threads / 2, threads * 3 / 4, threads * 3 / 2})
            found.push_back({best.version, other < occasion.team ? other : 0});
        if (threads > 1 && threads < occasion.cpus) {
            for (const Placement placement : {Placement::Spread, Placement::Close, Placement::Free})
                found.push_back({best.version, best.threads, placement});
        }
    }
    found.push_back({best.version, 1});
    return found;
}

/// Those that have had the fewest trials come first, but for one that seems to be winning.
std::optional<Option> Tuner::findChallenger(const Occasion& occasion) const {
    std::optional<Option> found;
    std::size_t fewest = kTrials;
    for (const Option option : neighbours(occasion)) {
        const auto known = findings_.times.find(option);
        const std::size_t trials = known != findings_.times.end() ? known->second.size() : 0;
        if (option == findings_.best || trials >= kTrials || !suits(option, occasion))
            continue;
        if (trials > 0 && advantageOf(option, timeOf(option), occasion) > kBetter)
            return option;
        const bool hopeful = trials == 0 || occasion.eager ||
                             advantageOf(option, std::ranges::min(known->second.values()), occasion) > kNearEnough;
        // A smaller team's trial is dear, and must not hold up the versions' second ones while it is saved for.
        const std::size_t place = option.version != findings_.best.version ? trials : kTrials - 1;
        if (hopeful && place < fewest) {
            fewest = place;
            found = option;
        }
    }
    return found;
}

/// A version is paid for afterwards. A smaller team can lose far more, so the worst that it can do is saved up first.
bool Tuner::canAfford(Option challenger, const Occasion& occasion, const Budget& budget) const {
    const auto teamOf = [&](Option option) { return option.threads > 0 ? option.threads : occasion.team; };
    const double whole = secondsOf(occasion);
    const double least = resizes(challenger) ? kResizedTurnSeconds : kTurnSeconds;
    const double turn = occasion.divisible ? std::min(std::max(least, whole * kPartOfLaunch), whole) : whole;
    const double risk = turn * std::max(static_cast<double>(teamOf(findings_.best)) / teamOf(challenger) - 1, 0.0);
    return occasion.eager || budget.secondsLost + risk <= kThrift * (budget.secondsRun + whole);
}

void Tuner::chooseBest(const Occasion& occasion) {
    if (!suits(findings_.best, occasion)) {
        const double pace = findings_.pace * timeOf(findings_.best);
        const auto first = std::ranges::find_if(occasion.versions, [&](int id) { return occasion.allows(id); });
        findings_.best = {first != occasion.versions.end() ? *first : flags::kOriginal};
        if (!findings_.times.contains(findings_.best))
            findings_ = {findings_.best, {}, pace};
    }
    if (placement::Samples& own = findings_.times[findings_.best]; own.empty())
        own.add(1);

    Option winner = findings_.best;
    double lead = 1;
    for (const auto& [option, times] : findings_.times) {
        const double advantage = advantageOf(option, timeOf(option), occasion);
        if (advantage > std::max(lead, times.size() > 1 ? kBetter : kFarBetter) && suits(option, occasion)) {
            lead = advantage;
            winner = option;
        }
    }
    if (std::exchange(findings_.best, winner) != winner)
        before_ = 0;
    trial_ = 0;
    goal_ = occasion.goal;
    challenger_ = findChallenger(occasion);
}

Tuner::Turn Tuner::next(const Occasion& occasion, const Budget& budget) {
    if ((goal_ != occasion.goal && trial_ == 0) || !suits(findings_.best, occasion))
        chooseBest(occasion);
    unmeasured_ = occasion.measurable ? 0 : unmeasured_ + 1;
    if (challenger_ && trial_ == 0 && before_ > 0 && occasion.measurable && !suits(*challenger_, occasion))
        challenger_ = findChallenger(occasion);
    waiting_ = challenger_ && trial_ == 0 && !canAfford(*challenger_, occasion, budget);
    if (!challenger_ || waiting_ || !occasion.measurable) {
        before_ = trial_ = 0;
        return {findings_.best};
    }
    const double least = resizes(*challenger_) || resizes(findings_.best) ? kResizedTurnSeconds : kTurnSeconds;
    const bool isTrial = before_ > 0 && trial_ == 0;
    return {isTrial ? *challenger_ : findings_.best, std::max(least, secondsOf(occasion) * kPartOfLaunch), isTrial};
}

std::optional<Tuner::Result> Tuner::record(const Occasion& occasion, const Turn& turn, double seconds, double work,
                                           Budget& budget) {
    const double pace = std::max(seconds, 1e-9) / work;
    if (turn.isTrial) {
        trial_ = pace;
        return std::nullopt;
    }
    const bool paceIsNew = findings_.pace == 0;
    notePace(pace / timeOf(findings_.best), !occasion.eager);
    const double before = std::exchange(before_, turn.seconds > 0 ? pace : 0);
    if (paceIsNew)
        goal_.reset(); // Which options there are depends on the length of a launch.
    if (trial_ == 0 || !challenger_)
        return std::nullopt;

    // Where the two differ, the slower was probably disturbed.
    const auto [least, most] = std::minmax(before, pace);
    const double usual = most <= kSteady * least ? (least + most) / 2 : least;
    budget.secondsLost += std::max(trial_ - usual, 0.0) * work;
    const Option challenger = *challenger_;
    const double time = trial_ / usual * timeOf(findings_.best);
    findings_.times[challenger].add(time);
    const Result result{challenger, findings_.best, trial_ / usual, timeOf(challenger)};
    chooseBest(occasion);
    return result;
}

void Tuner::notePace(double pace, bool mayStray) {
    paces_.add(pace);
    if (findings_.pace == 0 || challenger_ || !mayStray) {
        findings_.pace = paces_.median();
        return;
    }
    const double change = pace / findings_.pace;
    strays_ = change > kStray || change < 1 / kStray ? strays_ + 1 : 0;
    if (strays_ < patience_)
        return;
    // A kernel whose time depends on its data would otherwise never be left in peace.
    patience_ *= 2;
    strays_ = 0;
    findings_ = {findings_.best, {}, pace * timeOf(findings_.best)};
    paces_.clear();
    goal_.reset();
}

bool Tuner::isCurious() const {
    return !goal_ || (challenger_ && !waiting_) || strays_ > 0 || unmeasured_ >= kCheckPeriod;
}

} // namespace aira::tuning
