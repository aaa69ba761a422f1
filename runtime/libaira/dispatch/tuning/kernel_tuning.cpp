#include "dispatch/tuning/kernel_tuning.hpp"

#include "dispatch/offload.hpp"
#include "dispatch/process.hpp"
#include "dispatch/tuning/versions.hpp"
#include "flags/version_table.hpp"

#include <algorithm>
#include <cmath>

namespace aira::tuning {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;
constexpr double kWorthSaving = 5e-3;
constexpr double kLargestPart = 0.25;
/// By then the tuner and the placer have had their chance.
constexpr int kMissesToWarn = 50;

constinit std::atomic<KernelTuning*> all{nullptr};

bool needsUnaliased(int version) {
    return version != flags::kOriginal && flags::FlagSet::withId(version).unaliased;
}

/// Teams read these at every loop, so they are written only when they change.
template <class Value>
void publish(std::atomic<Value>& shared, Value value) {
    if (shared.load(kRelaxed) != value)
        shared.store(value, kRelaxed);
}

} // namespace

KernelTuning& KernelTuning::of(Binding& binding, const aira_site& site, const char* table) {
    KernelTuning* known = binding.tuning.load(std::memory_order_acquire);
    if (known != nullptr)
        return *known;
    std::unique_ptr<KernelTuning> fresh(new KernelTuning(binding, site, table != nullptr ? table : ""));
    if (!binding.tuning.compare_exchange_strong(known, fresh.get()))
        return *known;
    known = fresh.release();
    known->next_ = all;
    while (!all.compare_exchange_weak(known->next_, known)) {
    }
    return *known;
}

KernelTuning::KernelTuning(Binding& binding, const aira_site& site, std::string_view table)
    : binding_(binding), name_(site.name), table_(table),
      key_(hashText((binding.reason == nullptr ? std::to_string(binding.kernel->code_hash) : site.id) + table_)) {
    if (const auto parsed = flags::parseVersionTable(table))
        std::ranges::copy_if(parsed->distinct(), std::back_inserter(versions_), processorRuns);
    if (const auto safe = std::ranges::find_if_not(versions_, needsUnaliased); safe != versions_.end())
        safeVersion_ = *safe;
    else if (site.kind == AIRA_SITE_TEAM_LOOP)
        versions_.clear();
    if (site.kind != AIRA_SITE_TEAM_LOOP || versions_.empty())
        versions_.push_back(flags::kOriginal);
    version_ = versions_.front();

    const placement::History* history = Process::get().history();
    if (history == nullptr)
        return;
    const auto loaded = history->read(kRecordFile, key_, [&](const std::string& body) {
        return parseRecord(body).map([&](Record record) { record_ = std::move(record); });
    });
    if (!loaded)
        Process::get().noteHistoryTrouble(loaded.error(), false);
}

int KernelTuning::versionFor(const aira_loop& loop, int team) const {
    const int version = version_.load(kRelaxed);
    return !needsUnaliased(version) || isUnaliased(binding_, loop, team) ? version : safeVersion_;
}

int KernelTuning::threadsOf(int team) const {
    const int threads = threads_.load(kRelaxed);
    return threads > 0 ? std::min(threads, team) : team;
}

bool KernelTuning::Launch::allows(int version) const {
    if (needsUnaliased(version) && !unaliased_)
        unaliased_ = isUnaliased(tuning_.binding_, loop_, team);
    return !needsUnaliased(version) || *unaliased_;
}

double KernelTuning::Launch::advantage(Option a, double aSeconds, Option b, double bSeconds) const {
    Governor* governor = Governor::ifActive();
    if (governor == nullptr)
        return bSeconds / aSeconds;
    return governor->advantage(tuning_.usages(), {a.threads > 0 ? a.threads : team, aSeconds},
                               {b.threads > 0 ? b.threads : team, bSeconds});
}

/// A new size starts with the version that is in use.
Tuner& KernelTuning::tunerFor(placement::Size size) {
    const placement::SizeClass sizeClass = classOf(size);
    if (const auto known = tuners_.find(sizeClass); known != tuners_.end())
        return known->second;
    const auto stored = record_.sizes.find(sizeClass);
    return tuners_
        .emplace(sizeClass, stored != record_.sizes.end() ? stored->second : Findings{{version_.load(kRelaxed)}, {}})
        .first->second;
}

double KernelTuning::fractionOf(std::uint64_t lastTrips, std::uint64_t trips) const {
    const double part = static_cast<double>(lastTrips) / static_cast<double>(trips);
    return (binding_.kernel->flags & AIRA_KERNEL_TAPERS) != 0 ? part * part : part;
}

std::optional<KernelTuning::Choice> KernelTuning::begin(const aira_loop& loop, int team, Freedoms freedoms) {
    if (loop.iterations == 0 || busy_.exchange(true, std::memory_order_acquire))
        return std::nullopt;
    const std::uint64_t trips = loop.trips + loop.done;
    if (loop.done == 0)
        wholeWork_ = binding_.reason == nullptr ? workOf(binding_, loop, team) : static_cast<double>(loop.iterations);
    const Governor* governor = Governor::ifActive();
    Launch& launch = launch_.emplace(*this, loop);
    launch.versions = versions_;
    launch.work = wholeWork_;
    launch.team = team;
    launch.cpus = Process::get().cores();
    // aira-train compares versions with one team.
    launch.shrinkable = freedoms.shrinkable && team > 1 && !Process::get().settings().profile;
    // Half of a launch is enough to spend on trials, and the last part is then no trial by mischance.
    launch.measurable = freedoms.measurable && loop.done <= loop.trips;
    launch.divisible = freedoms.divisible;
    launch.eager = Process::get().settings().explore;
    launch.goal = governor != nullptr ? governor->epoch() : 0;
    launch.tuner = &tunerFor({wholeWork_, team});
    launch.turn = launch.tuner->next(launch, record_.budget);

    Choice choice{launch.turn.option, 0, launch.turn.isTrial};
    const double wanted = launch.turn.seconds / launch.tuner->secondsOf(launch);
    if (freedoms.divisible && wanted > 0 && wanted < kLargestPart) {
        const double before = fractionOf(loop.done, trips);
        const double reach =
            (binding_.kernel->flags & AIRA_KERNEL_TAPERS) != 0 ? std::sqrt(before + wanted) : before + wanted;
        const double each = (reach * static_cast<double>(trips) - static_cast<double>(loop.done)) / team;
        const std::uint64_t part = team * static_cast<std::uint64_t>(std::max(std::ceil(each), 1.0));
        choice.part = part < loop.trips ? part : 0;
    }
    if (choice.part > 0 || loop.done > 0)
        launch.fraction =
            fractionOf(choice.part > 0 ? loop.done + choice.part : trips, trips) - fractionOf(loop.done, trips);
    publish(version_, choice.option.version);
    return choice;
}

void KernelTuning::end(double seconds) {
    const Launch& launch = *launch_;
    Tuner& tuner = *launch.tuner;
    secondsRun_ += seconds;
    record_.budget.secondsRun += seconds;
    if (launch.measurable) {
        const auto result = tuner.record(launch, launch.turn, seconds, launch.work * launch.fraction, record_.budget);
        if (result && Process::get().trace().enabled())
            traceTrial(*result, seconds);
    }
    if (std::ranges::find(versions_, tuner.findings().best.version) != versions_.end())
        publish(version_, tuner.findings().best.version);
    publish(threads_, tuner.findings().best.threads);
    publish(curious_, tuner.isCurious());
    busy_.store(false, std::memory_order_release);
}

void KernelTuning::traceTrial(const Tuner::Result& result, double seconds) const {
    EventFields fields;
    fields.add("kernel", name_)
        .add("challenger", describe(result.challenger))
        .add("incumbent", describe(result.incumbent))
        .add("ratio", result.ratio);
    fields.add("time", result.time).add("size", classOf({launch_->work, launch_->team}).magnitude);
    if (Process::get().settings().profile)
        fields.add("versions", table_);
    Process::get().trace().write("trial", fields, memory::now() - seconds, seconds);
}

power::Usage KernelTuning::account(Governor& governor, Governor::Run run, bool judged) {
    const power::Usage usage = governor.charge(usages(), run);
    if (!judged || governor.isPlain())
        return usage;
    const std::optional<std::string> figure = governor.miss(usages(), run);
    lastThreads_ = run.threads;
    lastSeconds_ = run.seconds;
    if (!figure) {
        misses_ = 0;
        everMet_ = true;
    } else if (++misses_ % kMissesToWarn == 0) {
        governor.warnOfMiss(name_.c_str(), *figure);
    }
    return usage;
}

void KernelTuning::finishAll() {
    for (KernelTuning* tuning = all; tuning != nullptr; tuning = tuning->next_) {
        if (!tuning->busy_.exchange(true)) {
            tuning->finish();
            tuning->busy_ = false;
        }
    }
}

void KernelTuning::finish() {
    Governor* governor = Governor::ifActive();
    Record record{record_.budget, record_.sizes, governor != nullptr ? governor->copyOf(usages()) : usages()};
    if (governor != nullptr && misses_ > 0 && !everMet_ && !record.usages.empty()) {
        if (const auto figure = governor->miss(record.usages, {lastThreads_, lastSeconds_}))
            governor->warnOfMiss(name_.c_str(), *figure);
    }

    std::erase_if(record.usages, [](const auto& each) { return each.second.observed.on(power::Rail::Both) == 0; });
    Process& process = Process::get();
    // A search that spans runs would otherwise start afresh in each.
    const bool worthSaving = secondsRun_ >= kWorthSaving || !record.usages.empty() || process.settings().explore;
    if (process.history() == nullptr || process.settings().verify || !worthSaving)
        return;
    for (const auto& [sizeClass, tuner] : tuners_)
        record.sizes[sizeClass] = tuner.findings();
    if (const auto saved = process.history()->write(kRecordFile, key_, formatRecord(record)); !saved)
        process.noteHistoryTrouble(saved.error(), true);
}

} // namespace aira::tuning
