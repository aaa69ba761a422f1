#include "train/calibration.hpp"

#include "train/fit.hpp"
#include "train/temporary_folder.hpp"

#include <algorithm>
#include <cmath>

namespace aira::train {
namespace {

/// Absolute errors, so that one disturbed launch counts for little.
double misfit(const Network& network, const Profile& samples) {
    constexpr double kForStayingPut = 0.2;
    double sum = 0;
    for (const Sample& sample : samples) {
        const Prediction predicted = evaluate(network, sample.features);
        sum += std::abs(std::log(predicted.cpuSeconds / sample.measured.cpuSeconds)) +
               std::abs(std::log(predicted.gpuSeconds / sample.measured.gpuSeconds));
    }
    for (const Speeds::Device& device : {network.speeds.cpu, network.speeds.gpu}) {
        for (const double speed : {device.start, device.arithmetic, device.memory})
            sum += kForStayingPut * std::abs(std::log(speed));
    }
    return sum;
}

} // namespace

/// A launch is limited by one rate at a time, so a rate that is far off may not show until another has moved. Each
/// step therefore tries every combination of a device's three.
tl::expected<Speeds, std::string> calibrate(Network network, const Profile& samples) {
    if (samples.size() < kMinSamples)
        return tl::make_unexpected("too few samples: there are " + std::to_string(samples.size()) +
                                   ", and calibrating needs " + std::to_string(kMinSamples));
    constexpr int kCombinations = 27;
    Speeds best = network.speeds = {};
    double least = misfit(network, samples);
    for (const double step : {4.0, 4.0, 4.0, 2.0, 2.0, 1.4, 1.4, 1.2, 1.2, 1.1, 1.1, 1.05, 1.05, 1.02, 1.02}) {
        for (const auto device : {&Speeds::cpu, &Speeds::gpu}) {
            const Speeds from = best;
            for (int combination = 0; combination < kCombinations; ++combination) {
                Speeds::Device& tried = (network.speeds = from).*device;
                int choices = combination;
                for (double* speed : {&tried.start, &tried.arithmetic, &tried.memory}) {
                    *speed = std::clamp(*speed * std::pow(step, choices % 3 - 1), 1 / kMaxSpeed, kMaxSpeed);
                    choices /= 3;
                }
                if (const double error = misfit(network, samples); error < least) {
                    least = error;
                    best = network.speeds;
                }
            }
        }
    }
    return best;
}

tl::expected<Profile, std::string> profileProbe(const std::string& binFolder, const ProfileOptions& options) {
    const TemporaryFolder folder;
    if (folder.path().empty())
        return tl::make_unexpected("cannot make a temporary folder");
    const std::string probe = folder.path() + "/probe";
    const std::string build = quoteCommand(
        {binFolder + "/aira-cc", "-O3", "-fopenmp", binFolder + "/../share/aira/probe.c", "-o", probe, "-lm"});
    if (const auto built = runTraced(build, {"cpu", 1, options.batch.timeoutSeconds}); !built)
        return tl::make_unexpected("the probe cannot be built: " + built.error());
    return profileCommand(quoteCommand({probe}), options).map_error([](const std::string& problem) {
        return "the probe: " + problem;
    });
}

} // namespace aira::train
