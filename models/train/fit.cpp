// What OpenCV trains is exported as four plain layers:
//
//     inputs ─ scaling and PCA ─ every network's hidden layer ─ every network's outputs ─ their mean, unscaled
//
// so that libaira can predict without it.

#include "train/fit.hpp"

#include "train/rates.hpp"

#include <opencv2/core.hpp>
#include <opencv2/ml.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <set>

namespace aira::train {
namespace {

constexpr double kKeptVariance = 0.99;
constexpr int kEpochs = 400;
constexpr int kOutputs = 2;
constexpr double kOutputSpan = 0.8; // OpenCV squashes outputs too, so targets must stay clear of ±1.
constexpr double kInputGain = 0.35; // OpenCV's first weights suit inputs within ±1.

struct Matrices {
    cv::Mat1d inputs;
    cv::Mat1d targets;
};

Matrices tabulate(const Profile& samples, Layout layout, const Rates& rates) {
    const int rows = static_cast<int>(samples.size());
    Matrices table{cv::Mat1d(rows, static_cast<int>(inputCount(layout))), cv::Mat1d(rows, kOutputs)};
    for (int row = 0; row < rows; ++row) {
        const Encoding encoding = encode(layout, rates, samples[row].features);
        std::copy_n(encoding.inputs.begin(), table.inputs.cols, table.inputs[row]);
        table.targets(row, 0) = std::log(samples[row].measured.cpuSeconds / encoding.baseline.cpuSeconds);
        table.targets(row, 1) = std::log(samples[row].measured.gpuSeconds / encoding.baseline.gpuSeconds);
    }
    return table;
}

Bounds boundsOf(const cv::Mat1d& column) {
    Bounds bounds;
    cv::minMaxLoc(column, &bounds.low, &bounds.high);
    return bounds;
}

/// `matrix` has a row for each output: its bias, then its weights.
Layer toLayer(const cv::Mat1d& matrix, bool squashed) {
    return {static_cast<std::size_t>(matrix.cols - 1), static_cast<std::size_t>(matrix.rows), squashed,
            std::vector<double>(matrix.begin(), matrix.end())};
}

/// Standardises the columns and projects them onto their principal components, as one matrix for toLayer().
/// Empty if every column is constant.
cv::Mat1d fitProjection(const cv::Mat1d& inputs, int components) {
    cv::Mat1d means(1, inputs.cols);
    cv::Mat1d scales(1, inputs.cols);
    for (int column = 0; column < inputs.cols; ++column) {
        cv::Scalar mean;
        cv::Scalar deviation;
        cv::meanStdDev(inputs.col(column), mean, deviation);
        constexpr double kConstant = 1e-5; // Dividing by a smaller deviation would only magnify rounding.
        means(column) = mean[0];
        scales(column) = deviation[0] > kConstant ? 1 / deviation[0] : 0;
    }
    if (cv::countNonZero(scales) == 0)
        return {};

    const cv::Mat1d standard = (inputs - cv::repeat(means, inputs.rows, 1)).mul(cv::repeat(scales, inputs.rows, 1));
    const cv::PCA pca(standard, cv::noArray(), cv::PCA::DATA_AS_ROW);
    // Counted here because cv::PCA's own `retainedVariance` keeps one component too few.
    const cv::Mat1d variances = pca.eigenvalues;
    const double wanted = (components > 0 ? 1 - 1e-9 : kKeptVariance) * cv::sum(variances)[0];
    const int most = components > 0 ? std::min(components, variances.rows) : variances.rows;
    int count = 0;
    for (double kept = 0; count < most && kept < wanted; ++count)
        kept += variances(count);

    const cv::Mat1d weights = pca.eigenvectors.rowRange(0, count).mul(cv::repeat(scales, count, 1)) * kInputGain;
    cv::Mat1d projection;
    cv::hconcat(cv::Mat1d(-weights * means.t()), weights, projection);
    return projection;
}

/// The rows that one of the networks is not shown: every so many programs, if there are enough.
std::vector<bool> unseenBy(int member, const Profile& samples, int networks) {
    constexpr std::size_t kEnoughPrograms = 8;
    std::set<std::string_view> programs;
    for (const Sample& sample : samples)
        programs.insert(sample.program);
    std::vector<bool> unseen(samples.size());
    for (std::size_t row = 0; row < samples.size() && networks > 1 && programs.size() >= kEnoughPrograms; ++row)
        unseen[row] = std::distance(programs.begin(), programs.find(samples[row].program)) % networks == member;
    return unseen;
}

/// How far from the target `none`, which corrects nothing, to follow the networks, by how their guesses at programs
/// that they had not seen turned out. They learn the quirks of the few programs that there are, as well as what holds
/// for all.
double trustIn(const cv::Mat1d& guesses, const cv::Mat1d& targets, double none) {
    constexpr int kSteps = 10;
    double trust = 1;
    double least = HUGE_VAL;
    for (int step = kSteps; step > 0; --step) {
        const double tried = static_cast<double>(step) / kSteps;
        if (const double error = cv::norm(none + tried * (guesses - none) - targets, cv::NORM_L2); error < least) {
            least = error;
            trust = tried;
        }
    }
    return trust;
}

/// A program counts only with the root of its number of samples.
std::vector<double> weightsOf(const Profile& samples) {
    std::map<std::string_view, double> counts;
    for (const Sample& sample : samples)
        ++counts[sample.program];
    std::vector<double> weights;
    weights.reserve(samples.size());
    for (const Sample& sample : samples)
        weights.push_back(1 / std::sqrt(counts[sample.program]));
    return weights;
}

/// A draw with replacement.
std::vector<int> drawRows(const std::vector<double>& weights, const std::vector<bool>& unseen, std::mt19937& random) {
    std::vector<double> cumulative(weights.size());
    double total = 0;
    for (std::size_t row = 0; row < weights.size(); ++row)
        cumulative[row] = total += unseen[row] ? 0 : weights[row];

    // Not std::discrete_distribution, whose numbers differ between libraries.
    constexpr std::size_t kFewest = 200;
    std::vector<int> rows(std::max(2 * weights.size(), kFewest));
    for (int& row : rows)
        row = static_cast<int>(std::ranges::upper_bound(cumulative, total * random() / 0x1p32) - cumulative.begin());
    return rows;
}

cv::Ptr<cv::ml::ANN_MLP> trainNetwork(const Matrices& table, const std::vector<int>& rows, int hidden) {
    cv::Mat1f inputs;
    cv::Mat1f targets;
    for (const int row : rows) {
        inputs.push_back(cv::Mat1f(table.inputs.row(row)));
        targets.push_back(cv::Mat1f(table.targets.row(row)));
    }
    using cv::ml::ANN_MLP;
    auto network = ANN_MLP::create();
    network->setLayerSizes(cv::Mat1i({inputs.cols, hidden, kOutputs}));
    network->setActivationFunction(ANN_MLP::SIGMOID_SYM, 2, 1); // tanh. Before the sizes, it would give NaNs.
    network->setTrainMethod(ANN_MLP::RPROP, 0.05, FLT_EPSILON);
    network->setTermCriteria({cv::TermCriteria::COUNT | cv::TermCriteria::EPS, kEpochs, DBL_EPSILON});
    network->train(cv::ml::TrainData::create(inputs, cv::ml::ROW_SAMPLE, targets),
                   ANN_MLP::NO_INPUT_SCALE | ANN_MLP::NO_OUTPUT_SCALE);
    return network;
}

/// OpenCV has a column for each output, with the bias last. Its inputs go to `into` from column 1 + `firstInput`.
void exportWeights(const cv::Mat1d& weights, cv::Mat1d& into, int firstOutput, int firstInput) {
    const int inputs = weights.rows - 1;
    for (int output = 0; output < weights.cols; ++output) {
        into(firstOutput + output, 0) = weights(inputs, output);
        for (int input = 0; input < inputs; ++input)
            into(firstOutput + output, 1 + firstInput + input) = weights(input, output);
    }
}

tl::expected<Network, std::string> fitChecked(const Profile& samples, const FitOptions& options) {
    Network network;
    network.layout = options.layout;
    const std::vector<double> sampleWeights = weightsOf(samples);
    if (options.layout == Layout::Extended)
        network.rates = fitRates(samples, sampleWeights);
    Matrices table = tabulate(samples, options.layout, network.rates);
    for (int column = 0; column < table.inputs.cols; ++column)
        network.inputBounds.push_back(boundsOf(table.inputs.col(column)));

    const cv::Mat1d projection = fitProjection(table.inputs, options.components);
    if (projection.empty())
        return tl::make_unexpected("every sample has the same features: profile other kernels or sizes");
    table.inputs = table.inputs * projection.colRange(1, projection.cols).t() +
                   cv::repeat(projection.col(0).t(), table.inputs.rows, 1);

    cv::Mat1d mean(kOutputs, 1 + kOutputs * options.networks, 0.0);
    for (int output = 0; output < kOutputs; ++output) {
        const Bounds bounds = network.outputBounds[output] = boundsOf(table.targets.col(output));
        if (bounds.low < -kMaxLogRatio || bounds.high > kMaxLogRatio)
            return tl::make_unexpected("some samples' times are absurd for their features");
        const double centre = (bounds.low + bounds.high) / 2;
        const double scale = std::max(bounds.high - centre, 1e-3) / kOutputSpan;
        table.targets.col(output) = (table.targets.col(output) - centre) / scale;
        mean(output, 0) = centre;
        for (int member = 0; member < options.networks; ++member)
            mean(output, 1 + member * kOutputs + output) = scale / options.networks;
    }

    cv::Mat1d hidden(options.hidden * options.networks, 1 + projection.rows, 0.0);
    cv::Mat1d outputs(kOutputs * options.networks, 1 + hidden.rows, 0.0);
    std::mt19937 random(options.seed);
    cv::Mat1d guesses;
    cv::Mat1d truths;
    for (int member = 0; member < options.networks; ++member) {
        const std::vector<bool> unseen = unseenBy(member, samples, options.networks);
        const auto trained = trainNetwork(table, drawRows(sampleWeights, unseen, random), options.hidden);
        for (int row = 0; row < table.inputs.rows; ++row) {
            if (cv::Mat guess; unseen[row]) {
                trained->predict(table.inputs.row(row), guess);
                guesses.push_back(guess);
                truths.push_back(table.targets.row(row));
            }
        }
        exportWeights(trained->getWeights(1), hidden, member * options.hidden, 0);
        exportWeights(trained->getWeights(2), outputs, member * kOutputs, member * options.hidden);
    }
    for (int output = 0; output < kOutputs && !guesses.empty(); ++output) {
        const cv::Mat1d weights = mean.row(output).colRange(1, mean.cols);
        const double none = -mean(output, 0) / cv::sum(weights)[0];
        const double trust = trustIn(guesses.col(output), truths.col(output), none);
        mean(output, 0) *= trust;
        weights *= trust;
    }
    if (!cv::checkRange(projection) || !cv::checkRange(hidden) || !cv::checkRange(outputs))
        return tl::make_unexpected("training diverged: try another seed, or more samples");
    network.layers = {toLayer(projection, false), toLayer(hidden, true), toLayer(outputs, true), toLayer(mean, false)};
    return network;
}

} // namespace

tl::expected<Network, std::string> fit(const Profile& samples, const FitOptions& options) {
    if (samples.size() < kMinSamples)
        return tl::make_unexpected("too few samples: there are " + std::to_string(samples.size()) +
                                   ", and fitting needs " + std::to_string(kMinSamples));
    if (std::ranges::any_of(samples, [&](const Sample& sample) { return sample.device != samples[0].device; }))
        return tl::make_unexpected("the profiles mix timings from the GPU and from the emulated device");
    const auto width = static_cast<std::size_t>(std::max(options.hidden, kOutputs)) * options.networks;
    if (options.hidden < 2 || options.networks < 1 || width > kMaxLayerWidth)
        return tl::make_unexpected("each network needs 2 hidden neurons or more, and all together may have " +
                                   std::to_string(kMaxLayerWidth));

    cv::setNumThreads(1); // Threads would add up gradients in any order, and the result would not repeat.
    try {
        return fitChecked(samples, options);
    } catch (const cv::Exception& error) {
        return tl::make_unexpected("OpenCV could not train the network: " + error.err);
    }
}

} // namespace aira::train
