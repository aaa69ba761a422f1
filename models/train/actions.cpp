#include "train/actions.hpp"

#include "predictor/model_file.hpp"
#include "predictor/sealed_file.hpp"
#include "train/calibration.hpp"
#include "train/evaluation.hpp"
#include "train/flag_training.hpp"
#include "train/plot.hpp"

#include <fmt/core.h>

#include <sched.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>

namespace aira::train {
namespace {

tl::expected<Batch, std::string> batchOf(const Arguments& arguments) {
    if (arguments.words.empty() && arguments.commandsFile.empty())
        return tl::make_unexpected("give a command after --, or a file of them with --commands");
    const auto commands =
        arguments.words.empty() ? readCommands(arguments.commandsFile) : std::vector{quoteCommand(arguments.words)};
    if (!commands)
        return tl::make_unexpected(commands.error());
    const auto part = partOf(*commands, arguments.part);
    if (!part)
        return tl::make_unexpected("--part: " + part.error());
    return Batch{*part, arguments.batch.timeoutSeconds, arguments.batch.budgetSeconds, isatty(STDERR_FILENO) != 0};
}

ProfileOptions profileOptions(const Arguments& arguments, const Batch& batch) {
    ProfileOptions options = arguments.profile;
    options.batch = batch;
    options.output = arguments.output;
    if (cpu_set_t allowed; options.threads.empty())
        options.threads = {sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1};
    return options;
}

FitOptions fitOptions(const Arguments& arguments) {
    FitOptions options = arguments.published ? FitOptions::published() : arguments.fit;
    options.seed = arguments.fit.seed;
    return options;
}

Status writeOutput(const Arguments& arguments, const std::string& text) {
    for (const std::string& profile : arguments.profiles) {
        if (std::error_code missing; std::filesystem::equivalent(profile, arguments.output, missing))
            return tl::make_unexpected(profile + ": the output would replace this profile");
    }
    return writeAtomically(arguments.output, text).map_error([&](const std::string& problem) {
        return arguments.output + ": " + problem;
    });
}

} // namespace

Status runProfile(const Arguments& arguments) {
    return batchOf(arguments).and_then(
        [&](const Batch& batch) { return profileCommands(profileOptions(arguments, batch), std::cerr); });
}

Status runFit(const Arguments& arguments) {
    const auto samples = readProfiles(arguments.profiles);
    const auto network = samples.and_then([&](const Profile& all) { return fit(all, fitOptions(arguments)); });
    if (!network)
        return tl::make_unexpected(network.error());
    return writeOutput(arguments, formatNetwork(*network)).map([&] {
        fmt::print("{}: {} samples, {} inputs, {} components, {} hidden neurons\n", arguments.output, samples->size(),
                   network->layers[0].inputs, network->layers[0].outputs, network->layers[1].outputs);
    });
}

Status runEvaluate(const Arguments& arguments) {
    const auto samples = readProfiles(arguments.profiles);
    const auto evaluation = samples.and_then([&](const Profile& all) {
        if (arguments.model.empty())
            return crossValidate(all, fitOptions(arguments));
        return Model::load(arguments.model).and_then([&](const Model& model) { return scoreModel(all, model); });
    });
    if (!evaluation)
        return tl::make_unexpected(evaluation.error());
    std::cout << (arguments.json ? formatJson(*evaluation) : formatTable(*evaluation));
    return arguments.output.empty() ? Status()
                                    : writeOutput(arguments, plotPredictions(*samples, evaluation->predicted));
}

Status runCalibrate(const Arguments& arguments) {
    std::error_code unknown;
    const std::string bin = std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path();
    const auto model = Model::load(arguments.model.empty() ? bin + '/' + kPretrainedModel : arguments.model);
    if (!model)
        return tl::make_unexpected(model.error());
    const auto samples = arguments.profiles.empty() ? profileProbe(bin, profileOptions(arguments, arguments.batch))
                                                    : readProfiles(arguments.profiles);
    Network network = *model->network();
    const auto speeds = samples.and_then([&](const Profile& all) { return calibrate(network, all); });
    if (!speeds)
        return tl::make_unexpected(speeds.error());
    network.speeds = *speeds;
    return writeOutput(arguments, formatNetwork(network)).map([&] {
        fmt::print("Speeds over those of the machine that the model was trained on:\n{:>14}{:>12}{:>9}\n", "start",
                   "arithmetic", "memory");
        for (const auto& [name, device] : {std::pair("CPU", speeds->cpu), std::pair("GPU", speeds->gpu)})
            fmt::print("{}{:10.2f}x{:11.2f}x{:8.2f}x\n", name, device.start, device.arithmetic, device.memory);
        fmt::print("Use {} with AIRA_MODEL or airad --model.\n", arguments.output);
    });
}

Status runTune(const Arguments& arguments) {
    return batchOf(arguments).and_then(
        [&](const Batch& batch) { return tuneCommands({batch, arguments.mostRuns, ""}, std::cerr); });
}

Status runProfileFlags(const Arguments& arguments) {
    return batchOf(arguments).and_then(
        [&](const Batch& batch) { return profileFlags({batch, arguments.mostRuns, arguments.output}, std::cerr); });
}

Status runFitFlags(const Arguments& arguments) {
    return readFlagProfiles(arguments.profiles)
        .and_then([&](const FlagProfile& samples) { return fitFlags(samples, arguments.versions); })
        .and_then([&](const flags::FlagModel& model) {
            return writeOutput(arguments, formatFlagModel(model)).map([&] {
                fmt::print("{}: {} kernels\n", arguments.output, model.examples.size());
            });
        });
}

Status runEvaluateFlags(const Arguments& arguments) {
    return readFlagProfiles(arguments.profiles)
        .and_then(
            [&](const FlagProfile& samples) { return evaluateFlags(samples, arguments.versions, arguments.fit.seed); })
        .map([&](const FlagEvaluation& found) {
            std::cout << (arguments.json ? formatJson(found) : formatTable(found));
        });
}

} // namespace aira::train
