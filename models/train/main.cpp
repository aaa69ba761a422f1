#include "train/actions.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

namespace aira::train {
namespace {

void declareCommands(CLI::App& command, Arguments& arguments) {
    auto* words = command.add_option("command", arguments.words, "A program built with aira-cc, after --");
    command.add_option("--commands", arguments.commandsFile, "A file with one shell command a line")->excludes(words);
    command.add_option("--part", arguments.part,
                       "As K/N: run every Nth command from the Kth, as one task of a job array");
    command.add_option("--timeout", arguments.batch.timeoutSeconds, "Seconds that one run may take")
        ->check(CLI::PositiveNumber)
        ->capture_default_str();
    command.add_option("--budget", arguments.batch.budgetSeconds, "Seconds after which no further command is started")
        ->check(CLI::PositiveNumber);
}

void declareDevices(CLI::App& command, Arguments& arguments) {
    ProfileOptions& options = arguments.profile;
    command.add_option("--device", options.device, "The device to compare the CPU with")
        ->check(CLI::IsMember({"gpu", "emu"}))
        ->capture_default_str();
    command.add_option("--threads", options.threads, "Team sizes to time the CPU with, such as 16,4 [all cores]")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::Range(1, 65535));
}

void declareTuning(CLI::App& command, Arguments& arguments) {
    declareCommands(command, arguments);
    command.add_option("--runs", arguments.mostRuns, "The most runs of each command")
        ->check(CLI::PositiveNumber)
        ->capture_default_str();
}

void declareFlagFitting(CLI::App& command, Arguments& arguments) {
    command.add_option("profiles", arguments.profiles, "Files that `aira-train profile-flags` wrote")->required();
    command.add_option("--versions", arguments.versions, "How many flag sets a kernel is to get")
        ->check(CLI::Range(1, flags::kFlagSets))
        ->capture_default_str();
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
    CLI::App app("Trains the models that choose a kernel's device and its compiler flags.", "aira-train");
    app.set_version_flag("--version", "aira-train " AIRA_VERSION);
    app.require_subcommand(0, 1);
    app.footer("Examples:\n"
               "  aira-train calibrate -o here.model\n"
               "  aira-train profile -o mine.csv -- ./solver input.dat && aira-train fit mine.csv -o mine.model\n"
               "  aira-train tune -- ./solver input.dat");
    std::optional<Status> status;
    const auto add = [&](const char* name, const char* summary, Status (*action)(const Arguments&)) -> CLI::App& {
        return *app.add_subcommand(name, summary)->callback([&, action] { status = action(arguments); });
    };

    CLI::App& profile = add("profile", "Time programs on each device", runProfile);
    profile.add_option("-o,--output", arguments.output, "The profile to create or add to")->required();
    profile.add_option("--program", arguments.profile.program, "The program's name in the profile [its file name]");
    declareCommands(profile, arguments);
    declareDevices(profile, arguments);

    CLI::App& fit = add("fit", "Make a *.model file from profiles", runFit);
    declareFitting(fit, arguments);
    fit.add_option("-o,--output", arguments.output, "The model to write")->required();

    CLI::App& evaluate = add("evaluate", "Measure accuracy on programs that training has not seen", runEvaluate);
    declareFitting(evaluate, arguments);
    evaluate.add_option("--model", arguments.model, "Score this model, instead of training and holding out");
    evaluate.add_option("--plot", arguments.output, "Draw predicted against measured times in this SVG file");
    evaluate.add_flag("--json", arguments.json, "Print JSON");

    CLI::App& calibrate = add("calibrate", "Adapt a model to this machine in a few seconds", runCalibrate);
    calibrate.add_option("profiles", arguments.profiles, "Use these, instead of timing the probe");
    calibrate.add_option("--model", arguments.model, "The model to start from [the pretrained one]");
    calibrate.add_option("-o,--output", arguments.output, "The model to write")->required();
    declareDevices(calibrate, arguments);

    declareTuning(add("tune", "Try every option of a program's kernels ahead of time", runTune), arguments);

    CLI::App& profileFlags = add("profile-flags", "Time programs built with --aira-versions=all", runProfileFlags);
    profileFlags.add_option("-o,--output", arguments.output, "The flag profile to create or add to")->required();
    declareTuning(profileFlags, arguments);

    CLI::App& fitFlags = add("fit-flags", "Make a model for AIRA_FLAG_MODEL from flag profiles", runFitFlags);
    declareFlagFitting(fitFlags, arguments);
    fitFlags.add_option("-o,--output", arguments.output, "The model to write")->required();

    CLI::App& evaluateFlags = add("evaluate-flags", "Set that model against a random pick", runEvaluateFlags);
    declareFlagFitting(evaluateFlags, arguments);
    evaluateFlags.add_option("--seed", arguments.fit.seed, "For the random picks")->capture_default_str();
    evaluateFlags.add_flag("--json", arguments.json, "Print JSON");
    CLI11_PARSE(app, argc, argv);

    if (!status) {
        std::cerr << app.help();
        return 2;
    }
    if (!*status)
        std::cerr << "aira-train: " << status->error() << '\n';
    return *status ? 0 : 1;
}

} // namespace
} // namespace aira::train

int main(int argc, char** argv) {
    return aira::train::run(argc, argv);
}
