#include "train/profiler.hpp"

#include "predictor/roofline.hpp"
#include "train/shared_profile.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>
#include <tuple>

namespace aira::train {
namespace {

/// A kernel's first launch can spend this long on waking cores and touching pages. It is compared with an estimate, not
/// with the time taken, so that no sample is left out for how it turned out.
constexpr double kFirstLaunchSeconds = 1e-3;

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

std::string whyNoSamples(const TracedRun& run, const std::string& device) {
    if (run.empty())
        return "it launched no kernel: build it with aira-cc -fopenmp";
    if (std::ranges::count(run, device, &TracedLaunch::device) == 0)
        return "none of its kernels ran on " + device + ": " + run.front().kernel + ": " + run.front().reason;
    return "no kernel had the same iterations on both devices, and ran twice or for long enough to time once";
}

} // namespace

Profile pairRuns(const TracedRun& onDevice, const TracedRun& onCpu) {
    std::map<std::pair<std::string_view, std::uint64_t>, std::deque<const TracedLaunch*>> partners;
    for (const TracedLaunch& launch : onCpu)
        partners[{launch.kernel, launch.iterations}].push_back(&launch);

    using Size = std::tuple<std::string_view, int, int, int>;
    std::map<Size, Profile> sizes;
    std::set<std::string_view> launched;
    std::set<Size> tooShortToTimeOnce;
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
        const Size size{launch.kernel, work, items, partner.threads};
        if (launched.insert(launch.kernel).second && roofline(sample.features).cpuSeconds < kFirstLaunchSeconds)
            tooShortToTimeOnce.insert(size);
        sizes[size].push_back(std::move(sample));
    }

    Profile profile;
    for (auto& [size, samples] : sizes) {
        if (samples.size() > 1 || !tooShortToTimeOnce.contains(size))
            profile.push_back(summarise(samples));
    }
    return profile;
}

tl::expected<Profile, std::string> profileCommand(const std::string& command, const ProfileOptions& options) {
    // A team of one never offloads.
    const int team = std::max(std::ranges::max(options.threads), 2);
    const auto onDevice = runTraced(command, {options.device, team, options.batch.timeoutSeconds});
    if (!onDevice)
        return tl::make_unexpected("on " + options.device + ", " + onDevice.error());
    if (std::ranges::count(*onDevice, options.device, &TracedLaunch::device) == 0)
        return tl::make_unexpected(whyNoSamples(*onDevice, options.device));

    Profile samples;
    for (const int threads : options.threads) {
        const auto onCpu = runTraced(command, {"cpu", threads, options.batch.timeoutSeconds});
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

tl::expected<void, std::string> profileCommands(const ProfileOptions& options, std::ostream& progress) {
    auto profile = addToProfile(options.output, {}); // Shows that it can be written before any time is spent.
    if (!profile)
        return tl::make_unexpected(profile.error());

    return runBatch(options.batch, progress, [&](const std::string& command) -> tl::expected<std::string, std::string> {
        if (std::ranges::any_of(*profile, [&](const Sample& sample) {
                return sample.command == command && sample.device == options.device;
            }))
            return "already in " + options.output;
        return profileCommand(command, options).and_then([&](const Profile& samples) {
            return addToProfile(options.output, samples).map([&](Profile all) {
                *profile = std::move(all);
                return std::to_string(samples.size()) + " samples";
            });
        });
    });
}

} // namespace aira::train
