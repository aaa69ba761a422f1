#include "train/profiler.hpp"

#include "predictor/sealed_file.hpp"
#include "train/csv.hpp"
#include "train/shared_profile.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <filesystem>
#include <map>
#include <sstream>
#include <tuple>

namespace aira::train {
namespace {

double workOf(const Features& features) {
    return std::max(features.workItems * features.instructions, 1.0);
}

/// The lower of the middle two: a kernel's first launch also creates threads, touches pages and loads code.
template <class Projection>
const Sample& median(Profile& samples, Projection projection) {
    const auto middle = samples.begin() + (samples.size() - 1) / 2;
    std::ranges::nth_element(samples, middle, {}, projection);
    return *middle;
}

Sample summarise(Profile& samples) {
    Sample result = median(samples, [](const Sample& sample) { return workOf(sample.features); });
    for (double Prediction::* device : {&Prediction::cpuSeconds, &Prediction::gpuSeconds}) {
        const auto pace = [&](const Sample& sample) { return sample.measured.*device / workOf(sample.features); };
        constexpr double kTicksPerSecond = 1e9; // The trace's; more digits would only be noise.
        const double ticks = std::round(pace(median(samples, pace)) * workOf(result.features) * kTicksPerSecond);
        result.measured.*device = std::max(ticks, 1.0) / kTicksPerSecond;
    }
    return result;
}

/// The file name of the first word that does not set a variable.
std::string programOf(const std::string& command) {
    std::string word;
    char quote = 0;
    for (const char c : command + ' ') {
        if (c == quote || (quote == 0 && (c == '\'' || c == '"'))) {
            quote = quote == 0 ? c : '\0';
        } else if (quote != 0 || (c != ' ' && c != '\t')) {
            word += c;
        } else if (word.empty() || word.find('=') < word.find('/')) {
            word.clear();
        } else {
            break;
        }
    }
    const std::string name = std::filesystem::path(word).filename();
    return name.empty() ? command : name;
}

std::string whyNoSamples(const TracedRun& run, const std::string& device) {
    if (run.empty())
        return "it launched no kernel: build it with aira-cc -fopenmp";
    if (std::ranges::count(run, device, &TracedLaunch::device) == 0)
        return "none of its kernels ran on " + device + ": " + run.front().kernel + ": " + run.front().reason;
    return "no launch had iterations, and the same number of them on both devices";
}

tl::expected<Profile, std::string> profileCommand(const std::string& command, const ProfileOptions& options) {
    // A team of one never offloads.
    const int team = std::max(std::ranges::max(options.threads), 2);
    const auto onDevice = runTraced(command, {options.device, team, options.timeoutSeconds});
    if (!onDevice)
        return tl::make_unexpected("on " + options.device + ", " + onDevice.error());
    if (std::ranges::count(*onDevice, options.device, &TracedLaunch::device) == 0)
        return tl::make_unexpected(whyNoSamples(*onDevice, options.device));

    Profile samples;
    for (const int threads : options.threads) {
        const auto onCpu = runTraced(command, {"cpu", threads, options.timeoutSeconds});
        if (!onCpu)
            return tl::make_unexpected("on the CPU, " + onCpu.error());
        std::ranges::move(pairRuns(*onDevice, *onCpu), std::back_inserter(samples));
    }
    if (samples.empty())
        return tl::make_unexpected(whyNoSamples(*onDevice, options.device));
    for (Sample& sample : samples) {
        sample.program = options.program.empty() ? programOf(command) : options.program;
        sample.command = command;
    }
    return samples;
}

} // namespace

Profile pairRuns(const TracedRun& onDevice, const TracedRun& onCpu) {
    std::map<std::pair<std::string_view, std::uint64_t>, std::deque<const TracedLaunch*>> partners;
    for (const TracedLaunch& launch : onCpu)
        partners[{launch.kernel, launch.iterations}].push_back(&launch);

    std::map<std::tuple<std::string_view, int, int, int>, Profile> sizes;
    for (const TracedLaunch& launch : onDevice) {
        auto& queue = partners[{launch.kernel, launch.iterations}];
        if (queue.empty())
            continue;
        const TracedLaunch& partner = *queue.front();
        queue.pop_front();
        if (!launch.features)
            continue;
        Sample sample{"", "", launch.kernel, launch.device, *launch.features, {partner.seconds, launch.seconds}};
        sample.features.cpuThreads = partner.threads;
        const int work = std::ilogb(workOf(sample.features));
        const int items = std::ilogb(sample.features.workItems + 1);
        sizes[{launch.kernel, work, items, partner.threads}].push_back(std::move(sample));
    }

    Profile profile;
    for (auto& [size, samples] : sizes)
        profile.push_back(summarise(samples));
    return profile;
}

tl::expected<void, std::string> profileCommands(const ProfileOptions& options, std::ostream& progress) {
    auto profile = addToProfile(options.output, {}); // Shows that it can be written before any time is spent.
    if (!profile)
        return tl::make_unexpected(profile.error());

    const auto start = std::chrono::steady_clock::now();
    std::size_t number = 0;
    std::size_t failures = 0;
    for (const std::string& command : options.commands) {
        const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
        if (options.budgetSeconds > 0 && spent.count() >= options.budgetSeconds) {
            progress << "The time budget is spent; repeat the command to go on.\n";
            break;
        }
        progress << '[' << ++number << '/' << options.commands.size() << "] " << command << ": " << std::flush;
        if (std::ranges::any_of(*profile, [&](const Sample& sample) {
                return sample.command == command && sample.device == options.device;
            })) {
            progress << "already in " << options.output << '\n';
            continue;
        }
        const auto samples = profileCommand(command, options);
        progress << (samples ? std::to_string(samples->size()) + " samples" : samples.error()) << '\n';
        if (!samples) {
            ++failures;
            continue;
        }
        profile = addToProfile(options.output, *samples);
        if (!profile)
            return tl::make_unexpected(profile.error());
    }
    if (failures > 0)
        return tl::make_unexpected(std::to_string(failures) + " of " + std::to_string(number) + " commands failed");
    return {};
}

tl::expected<std::vector<std::string>, std::string> readCommands(const std::string& path) {
    constexpr std::size_t kMaxFileBytes = std::size_t{16} << 20;
    const auto bytes = readWholeFile(path, kMaxFileBytes);
    if (!bytes)
        return tl::make_unexpected(path + ": " + bytes.error());
    std::vector<std::string> commands;
    std::istringstream lines(decodeText(*bytes));
    for (std::string line; std::getline(lines >> std::ws, line);) {
        line.erase(line.find_last_not_of(" \t\r") + 1);
        if (!line.starts_with('#'))
            commands.push_back(line);
    }
    if (commands.empty())
        return tl::make_unexpected(path + ": it holds no command");
    return commands;
}

tl::expected<std::vector<std::string>, std::string> partOf(const std::vector<std::string>& commands,
                                                           const std::string& part) {
    std::istringstream text(part);
    int first = 0;
    int parts = 0;
    char slash = 0;
    if (!(text >> first >> slash >> parts) || !text.eof() || slash != '/' || first < 1 || first > parts)
        return tl::make_unexpected("expected K/N, with K from 1 to N, and not '" + part + "'");
    std::vector<std::string> chosen;
    for (std::size_t index = first - 1; index < commands.size(); index += parts)
        chosen.push_back(commands[index]);
    return chosen;
}

std::string quoteCommand(const std::vector<std::string>& words) {
    constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,=@";
    std::string command;
    for (const std::string& word : words) {
        command += command.empty() ? "" : " ";
        if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) {
            command += word;
            continue;
        }
        command += '\'';
        for (const char c : word)
            command += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
        command += '\'';
    }
    return command;
}

} // namespace aira::train
