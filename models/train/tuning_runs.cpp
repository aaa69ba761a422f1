#include "train/tuning_runs.hpp"

#include "dispatch/placement/history.hpp"
#include "dispatch/settings.hpp"
#include "flags/version_table.hpp"
#include "predictor/sealed_file.hpp"
#include "train/temporary_folder.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

namespace aira::train {
namespace {

using Outcome = tl::expected<std::string, std::string>;

struct Search {
    std::vector<TracedTrial> trials;
    int runs = 0;
    bool finished = false;
};

tl::expected<Search, std::string> search(const std::string& command, const std::string& history,
                                         const TuningOptions& options) {
    Search found;
    while (!found.finished && found.runs < options.mostRuns) {
        const auto trials = runTrials(command, history, options.batch.timeoutSeconds);
        if (!trials)
            return tl::make_unexpected(trials.error());
        found.trials.insert(found.trials.end(), trials->begin(), trials->end());
        found.finished = trials->empty();
        ++found.runs;
    }
    return found;
}

/// `times` lacks the version that the kernel began with, unless it was beaten; its time is the unit.
std::optional<FlagSample> sampleOf(const flags::VersionTable& table, std::map<int, double> times, flags::Isa widest) {
    times.emplace(table.entries.front().code, 1);
    std::map<int, double> timesById;
    FlagSample sample;
    sample.example.shape = table.shape;
    sample.widest = widest;
    for (const auto& [id, code] : table.entries) {
        if (times.contains(code))
            timesById[id] = times[code];
    }
    const bool triedUnaliased =
        std::ranges::any_of(times, [](const auto& each) { return flags::FlagSet::withId(each.first).unaliased; });
    for (const int id : flags::flagSetsUpTo(sample.widest)) {
        // A launch that does not deserve `restrict` has no use for it.
        flags::FlagSet set = flags::FlagSet::withId(id);
        set.unaliased = set.unaliased && triedUnaliased;
        if (!timesById.contains(set.id()) || !timesById.contains(0))
            return std::nullopt;
        sample.example.gains.at(id) = std::log(timesById[0] / timesById[set.id()]);
    }
    return sample;
}

/// The programs inherit our environment, and so keep their findings where it says.
tl::expected<void, std::string> checkHistory() {
    std::vector<std::string> ignored; // the programs warn of these themselves
    const std::string folder = readSettings(std::getenv, ignored).historyFolder;
    if (folder.empty())
        return tl::make_unexpected("AIRA_HISTORY is off, so nothing would be kept; set it to a folder");
    return placement::History::checkWritable(folder).map_error(
        [](const std::string& problem) { return "AIRA_HISTORY cannot keep the findings: " + problem; });
}

} // namespace

FlagProfile samplesOf(const std::vector<TracedTrial>& trials) {
    std::map<std::tuple<std::string, int, std::string>, std::map<int, double>> kernels;
    flags::Isa widest = flags::Isa::Base;
    for (const TracedTrial& trial : trials) {
        const auto version = flags::versionNamed(trial.challenger);
        if (!version || *version == flags::kOriginal)
            continue;
        kernels[{trial.kernel, trial.size, trial.versions}][*version] = trial.time;
        const flags::Isa isa = flags::FlagSet::withId(*version).isa;
        widest = std::max(widest, isa == flags::Isa::V4 ? flags::Isa::V4Wide : isa);
    }
    FlagProfile profile;
    for (const auto& [key, times] : kernels) {
        const auto table = flags::parseVersionTable(std::get<2>(key));
        if (auto sample = table && !table->entries.empty() ? sampleOf(*table, times, widest) : std::nullopt) {
            sample->kernel = std::get<0>(key);
            profile.push_back(std::move(*sample));
        }
    }
    return profile;
}

tl::expected<void, std::string> tuneCommands(const TuningOptions& options, std::ostream& progress) {
    if (const auto usable = checkHistory(); !usable)
        return usable;
    return runBatch(options.batch, progress, [&](const std::string& command) {
        return search(command, "", options).map([](const Search& found) -> std::string {
            if (found.trials.empty())
                return "nothing to try: it is tuned already, or has neither --aira-versions nor a goal";
            return std::to_string(found.trials.size()) + " trials in " + std::to_string(found.runs) + " runs" +
                   (found.finished ? "" : ", and more are left");
        });
    });
}

tl::expected<void, std::string> profileFlags(const TuningOptions& options, std::ostream& progress) {
    std::error_code missing;
    auto profile =
        std::filesystem::exists(options.output, missing) ? readFlagProfiles({options.output}) : FlagProfile();
    const auto save = [&] {
        return writeAtomically(options.output, formatFlagProfile(*profile)).map_error([&](const std::string& problem) {
            return options.output + ": " + problem;
        });
    };
    if (!profile)
        return tl::make_unexpected(profile.error());
    if (const auto saved = save(); !saved)
        return saved;

    return runBatch(options.batch, progress, [&](const std::string& command) -> Outcome {
        if (std::ranges::find(*profile, command, &FlagSample::command) != profile->end())
            return "already in " + options.output;
        const TemporaryFolder history;
        if (history.path().empty())
            return tl::make_unexpected("cannot make a temporary folder");
        const auto found = search(command, history.path(), options);
        if (!found)
            return tl::make_unexpected(found.error());
        const FlagProfile samples = samplesOf(found->trials);
        if (samples.empty())
            return tl::make_unexpected(
                "no kernel tried every flag set: build it with --aira-versions=all, or allow more --runs");
        for (FlagSample sample : samples) {
            sample.program = programOf(command);
            sample.command = command;
            profile->push_back(std::move(sample));
        }
        return save().map([&] { return std::to_string(samples.size()) + " samples"; });
    });
}

} // namespace aira::train
