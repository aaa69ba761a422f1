#include "predictor/model_file.hpp"
#include "predictor/sealed_file.hpp"
#include "train/evaluation.hpp"
#include "train/profiler.hpp"

#include <CLI/CLI.hpp>

#include <sched.h>

#include <filesystem>
#include <iostream>

namespace aira::train {
namespace {

using Status = tl::expected<void, std::string>;

struct Arguments {
    ProfileOptions profile;
    std::string commandsFile;
    std::string part = "1/1";
    std::vector<std::string> words;

    std::vector<std::string> profiles;
    FitOptions fit;
    bool published = false;
    std::string model;
    bool json = false;

    [[nodiscard]] FitOptions fitOptions() const {
        FitOptions options = published ? FitOptions::published() : fit;
        options.seed = fit.seed;
        return options;
    }
};

int availableCores() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

Status runProfile(Arguments& arguments) {
    ProfileOptions& options = arguments.profile;
    if (!arguments.words.empty()) {
        options.commands = {quoteCommand(arguments.words)};
    } else if (arguments.commandsFile.empty()) {
        return tl::make_unexpected("give a command after --, or a file of them with --commands");
    } else if (auto commands = readCommands(arguments.commandsFile)) {
        options.commands = std::move(*commands);
    } else {
        return tl::make_unexpected(commands.error());
    }
    auto part = partOf(options.commands, arguments.part);
    if (!part)
        return tl::make_unexpected("--part: " + part.error());
    options.commands = std::move(*part);
    if (options.threads.empty())
        options.threads = {availableCores()};
    return profileCommands(options, std::cerr);
}

Status runFit(const Arguments& arguments) {
    for (const std::string& profile : arguments.profiles) {
        if (std::error_code missing; std::filesystem::equivalent(profile, arguments.model, missing))
            return tl::make_unexpected(profile + ": the model would replace this profile");
    }
    const auto samples = readProfiles(arguments.profiles);
    const auto network = samples.and_then([&](const Profile& all) { return fit(all, arguments.fitOptions()); });
    if (!network)
        return tl::make_unexpected(network.error());
    if (const Status written = writeAtomically(arguments.model, formatNetwork(*network)); !written)
        return tl::make_unexpected(arguments.model + ": " + written.error());
    std::cout << arguments.model << ": " << samples->size() << " samples, " << network->layers[0].inputs << " inputs, "
              << network->layers[0].outputs << " components, " << network->layers[1].outputs << " hidden neurons\n";
    return {};
}

Status runEvaluate(const Arguments& arguments) {
    const auto evaluation = readProfiles(arguments.profiles).and_then([&](const Profile& samples) {
        if (arguments.model.empty())
            return crossValidate(samples, arguments.fitOptions());
        return Model::load(arguments.model).and_then([&](const Model& model) { return scoreModel(samples, model); });
    });
    if (!evaluation)
        return tl::make_unexpected(evaluation.error());
    std::cout << (arguments.json ? formatJson(*evaluation) : formatTable(*evaluation));
    return {};
}

void declareProfile(CLI::App& command, Arguments& arguments) {
    ProfileOptions& options = arguments.profile;
    command.add_option("-o,--output", options.output, "The profile to create or add to")->required();
    auto* words = command.add_option("command", arguments.words, "A program built with aira-cc, after --");
    command.add_option("--commands", arguments.commandsFile, "A file with one shell command a line")->excludes(words);
    command.add_option("--part", arguments.part,
                       "As K/N: run every Nth command from the Kth, as one task of a job array");
    command.add_option("--program", options.program, "The program's name in the profile [its file name]");
    command.add_option("--device", options.device, "The device to compare the CPU with")
        ->check(CLI::IsMember({"gpu", "emu"}))
        ->capture_default_str();
    command.add_option("--threads", options.threads, "Team sizes to time the CPU with, such as 16,4 [all cores]")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::Range(1, 65535));
    command.add_option("--timeout", options.timeoutSeconds, "Seconds that one run may take")
        ->check(CLI::PositiveNumber)
        ->capture_default_str();
    command.add_option("--budget", options.budgetSeconds, "Seconds after which no further command is started")
        ->check(CLI::PositiveNumber);
}

void declareFitting(CLI::App& command, Arguments& arguments) {
    FitOptions& options = arguments.fit;
    command.add_option("profiles", arguments.profiles, "Files that `aira-train profile` wrote")->required();
    command.add_option("--seed", options.seed, "For the draws of samples")->capture_default_str();
    auto* published = command.add_flag("--published", arguments.published, "12 features, 7 components, 9 neurons");
    command
        .add_option("--components", options.components, "Principal components [those that keep 99% of the variance]")
        ->check(CLI::PositiveNumber)
        ->excludes(published);
    command.add_option("--hidden", options.hidden, "Hidden neurons in each network")
        ->capture_default_str()
        ->excludes(published);
    command.add_option("--networks", options.networks, "Networks whose answers are averaged")
        ->capture_default_str()
        ->excludes(published);
}

int run(int argc, char** argv) {
    Arguments arguments;
    CLI::App app("Trains the model that predicts a kernel's time on each device.", "aira-train");
    app.set_version_flag("--version", "aira-train " AIRA_VERSION);
    app.require_subcommand(0, 1);

    CLI::App& profile = *app.add_subcommand("profile", "Time programs on each device");
    declareProfile(profile, arguments);
    CLI::App& fit = *app.add_subcommand("fit", "Make a *.model file from profiles");
    declareFitting(fit, arguments);
    fit.add_option("-o,--output", arguments.model, "The model to write")->required();
    CLI::App& evaluate = *app.add_subcommand("evaluate", "Measure accuracy on programs that training has not seen");
    declareFitting(evaluate, arguments);
    evaluate.add_option("--model", arguments.model, "Score this model, instead of training and holding out");
    evaluate.add_flag("--json", arguments.json, "Print JSON");
    CLI11_PARSE(app, argc, argv);

    if (app.get_subcommands().empty()) {
        std::cerr << app.help();
        return 2;
    }
    const Status status = profile ? runProfile(arguments) : fit ? runFit(arguments) : runEvaluate(arguments);
    if (!status)
        std::cerr << "aira-train: " << status.error() << '\n';
    return status ? 0 : 1;
}

} // namespace
} // namespace aira::train

int main(int argc, char** argv) {
    return aira::train::run(argc, argv);
}
