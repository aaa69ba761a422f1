#include "train/evaluation.hpp"

#include "train/decision_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace aira::train {
namespace {

constexpr std::size_t kMaxFolds = 10;
constexpr double kClearFactor = 1.2;
constexpr double kBytesPerSecond = 10e9;

using Predictions = std::vector<Prediction>;

double copySeconds(const Sample& sample, bool copied) {
    return copied ? (sample.features.memoryTx + sample.features.memoryRx) / kBytesPerSecond : 0;
}

Choices judge(const Profile& samples, const Predictions& predictions, bool copied) {
    double clear = 0;
    double right = 0;
    double chosenSeconds = 0;
    double bestSeconds = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const double copies = copySeconds(samples[i], copied);
        const double cpu = samples[i].measured.cpuSeconds;
        const double gpu = samples[i].measured.gpuSeconds + copies;
        const bool choseGpu = predictions[i].gpuSeconds + copies < predictions[i].cpuSeconds;
        chosenSeconds += choseGpu ? gpu : cpu;
        bestSeconds += std::min(cpu, gpu);
        if (std::max(cpu, gpu) >= kClearFactor * std::min(cpu, gpu)) {
            ++clear;
            right += choseGpu == (gpu < cpu) ? 1 : 0;
        }
    }
    return {clear > 0 ? right / clear : 1, chosenSeconds / bestSeconds};
}

double medianError(const Profile& samples, const Predictions& predictions, double Prediction::* device) {
    std::vector<double> errors;
    errors.reserve(samples.size());
    for (std::size_t i = 0; i < samples.size(); ++i)
        errors.push_back(std::abs(std::log(predictions[i].*device / samples[i].measured.*device)));
    const auto middle = errors.begin() + errors.size() / 2;
    std::ranges::nth_element(errors, middle);
    return std::exp(*middle);
}

Score scoreChoices(const char* name, const Profile& samples, const Predictions& predictions) {
    return {name, judge(samples, predictions, false), judge(samples, predictions, true), std::nullopt};
}

Score scoreTimes(const char* name, const Profile& samples, const Predictions& predictions) {
    Score score = scoreChoices(name, samples, predictions);
    score.error = {medianError(samples, predictions, &Prediction::cpuSeconds),
                   medianError(samples, predictions, &Prediction::gpuSeconds)};
    return score;
}

Predictions predictAll(const Profile& samples, const Model& model) {
    Predictions predictions;
    for (const Sample& sample : samples)
        predictions.push_back(model.predict(sample.features));
    return predictions;
}

/// Each program's number, in the order of their names.
std::map<std::string, std::size_t> numberPrograms(const Profile& samples) {
    std::map<std::string, std::size_t> numbers;
    for (const Sample& sample : samples)
        numbers[sample.program];
    std::size_t next = 0;
    for (auto& [program, number] : numbers)
        number = next++;
    return numbers;
}

Evaluation withBaselines(const Profile& samples) {
    return {numberPrograms(samples).size(),
            samples.size(),
            0,
            {scoreChoices("always CPU", samples, Predictions(samples.size(), {0, HUGE_VAL})),
             scoreChoices("always GPU", samples, Predictions(samples.size(), {HUGE_VAL, 0})),
             scoreTimes("roofline", samples, predictAll(samples, Model()))}};
}

tl::expected<Predictions, std::string> predictHeldOut(const Profile& samples, const FitOptions& options,
                                                      std::size_t folds) {
    const auto programs = numberPrograms(samples);
    Predictions predictions(samples.size());
    for (std::size_t fold = 0; fold < folds; ++fold) {
        const auto heldOut = [&](const Sample& sample) { return programs.at(sample.program) % folds == fold; };
        Profile training;
        std::ranges::remove_copy_if(samples, std::back_inserter(training), heldOut);
        const auto network = fit(training, options);
        if (!network)
            return tl::make_unexpected("with " + std::ranges::find_if(samples, heldOut)->program + " held out, " +
                                       network.error());
        for (std::size_t i = 0; i < samples.size(); ++i) {
            if (heldOut(samples[i]))
                predictions[i] = evaluate(*network, samples[i].features);
        }
    }
    return predictions;
}

/// A tree names a device, so it is trained anew for each way of charging copies.
Choices judgeTree(const Profile& samples, std::size_t folds, bool copied) {
    const auto programs = numberPrograms(samples);
    Profile judged;
    Predictions predictions;
    for (std::size_t fold = 0; fold < folds; ++fold) {
        Profile training;
        Profile unseen;
        std::ranges::partition_copy(samples, std::back_inserter(unseen), std::back_inserter(training),
                                    [&](const Sample& sample) { return programs.at(sample.program) % folds == fold; });
        std::vector<bool> gpuWins;
        for (const Sample& sample : training)
            gpuWins.push_back(sample.measured.gpuSeconds + copySeconds(sample, copied) < sample.measured.cpuSeconds);
        for (const bool gpu : classifyByTree(training, gpuWins, unseen))
            predictions.push_back(gpu ? Prediction{HUGE_VAL, 0} : Prediction{0, HUGE_VAL});
        judged.insert(judged.end(), unseen.begin(), unseen.end());
    }
    return judge(judged, predictions, copied);
}

} // namespace

tl::expected<Evaluation, std::string> crossValidate(const Profile& samples, const FitOptions& options) {
    if (const std::size_t programs = numberPrograms(samples).size(); programs < 2)
        return tl::make_unexpected("holding out whole programs needs two or more, and the profiles have " +
                                   std::to_string(programs));
    Evaluation evaluation = withBaselines(samples);
    evaluation.folds = std::min(evaluation.programs, kMaxFolds);
    evaluation.scores.push_back({"Grewe's tree", judgeTree(samples, evaluation.folds, false),
                                 judgeTree(samples, evaluation.folds, true), std::nullopt});
    FitOptions published = FitOptions::published();
    published.seed = options.seed;
    for (const auto& [name, configuration] : {std::pair("published", published), std::pair("model", options)}) {
        const auto predictions = predictHeldOut(samples, configuration, evaluation.folds);
        if (!predictions)
            return tl::make_unexpected(predictions.error());
        evaluation.scores.push_back(scoreTimes(name, samples, *predictions));
        evaluation.predicted = *predictions;
    }
    return evaluation;
}

tl::expected<Evaluation, std::string> scoreModel(const Profile& samples, const Model& model) {
    if (samples.empty())
        return tl::make_unexpected("the profiles hold no samples");
    Evaluation evaluation = withBaselines(samples);
    evaluation.predicted = predictAll(samples, model);
    evaluation.scores.push_back(scoreTimes("model", samples, evaluation.predicted));
    return evaluation;
}

std::string formatTable(const Evaluation& evaluation) {
    std::string text = fmt::format("{} samples from {} programs", evaluation.samples, evaluation.programs);
    text += evaluation.folds > 0 ? fmt::format(", whole programs held out in {} folds\n\n", evaluation.folds) : "\n\n";
    text += fmt::format("{:12}{:>24}{:>24}{:>18}\n", "", "data resident", "data copied", "median error");
    text += fmt::format("{0:12}{1:>12}{2:>12}{1:>12}{2:>12}{3:>9}{4:>9}\n", "", "accuracy", "vs oracle", "CPU", "GPU");
    for (const Score& score : evaluation.scores) {
        text += fmt::format("{:12}", score.name);
        for (const Choices& choices : {score.resident, score.copied})
            text += fmt::format("{:>11.1f}%{:>11.2f}x", 100 * choices.right, choices.overOracle);
        if (score.error)
            text += fmt::format("{:>8.2f}x{:>8.2f}x", score.error->cpuSeconds, score.error->gpuSeconds);
        text += '\n';
    }
    return text + "\nAccuracy counts the cases in which the devices differ by 20% or more.\n";
}

std::string formatJson(const Evaluation& evaluation) {
    const auto choices = [](const Choices& c) {
        return fmt::format(R"({{"accuracy":{},"over_oracle":{}}})", c.right, c.overOracle);
    };
    std::string text = fmt::format(R"({{"version":1,"samples":{},"programs":{},"folds":{},"scores":[)",
                                   evaluation.samples, evaluation.programs, evaluation.folds);
    for (const Score& score : evaluation.scores) {
        text += fmt::format(R"({{"name":"{}","resident":{},"copied":{})", score.name, choices(score.resident),
                            choices(score.copied));
        if (score.error)
            text += fmt::format(R"(,"cpu_error":{},"gpu_error":{})", score.error->cpuSeconds, score.error->gpuSeconds);
        text += "},";
    }
    text.back() = ']';
    return text + "}\n";
}

} // namespace aira::train
