// A damped Gauss-Newton method on the logarithms of the rates. Samples are weighted down by their last error, so
// that a disturbed launch, or a kernel whose features mislead, counts for little.

#include "train/rates.hpp"

#include <opencv2/core.hpp>

#include <cmath>

namespace aira::train {
namespace {

constexpr int kRateCount = kRateFields.size();
constexpr int kSteps = 12;
constexpr double kUsualError = 0.4;
constexpr double kPull = 0.1;  // Towards the built-in rates, against one sample's.
constexpr double kDamping = 1; // Of each step.
constexpr double kNudge = 1e-3;

Rates ratesAt(const cv::Mat1d& logarithms) {
    Rates rates;
    for (int rate = 0; rate < kRateCount; ++rate)
        rates.*kRateFields.at(rate).member *= std::clamp(std::exp(logarithms(rate)), 1 / kMaxSpeed, kMaxSpeed);
    return rates;
}

/// The CPU's, then the GPU's, for each sample.
cv::Mat1d errorsWith(const Rates& rates, const Profile& samples) {
    cv::Mat1d errors(2 * static_cast<int>(samples.size()), 1);
    auto error = errors.begin();
    for (const Sample& sample : samples) {
        const Prediction predicted = roofline(sanitised(sample.features), rates);
        *error++ = std::log(predicted.cpuSeconds / sample.measured.cpuSeconds);
        *error++ = std::log(predicted.gpuSeconds / sample.measured.gpuSeconds);
    }
    return errors;
}

} // namespace

Rates fitRates(const Profile& samples, std::span<const double> weights) {
    cv::Mat1d logarithms(kRateCount, 1, 0.0);
    for (int step = 0; step < kSteps; ++step) {
        const cv::Mat1d errors = errorsWith(ratesAt(logarithms), samples);
        cv::Mat1d slopes(errors.rows, kRateCount);
        for (int rate = 0; rate < kRateCount; ++rate) {
            cv::Mat1d nudged = logarithms.clone();
            nudged(rate) += kNudge;
            slopes.col(rate) = (errorsWith(ratesAt(nudged), samples) - errors) / kNudge;
        }
        cv::Mat1d weighted = slopes.clone();
        for (int row = 0; row < errors.rows; ++row)
            weighted.row(row) *= weights[row / 2] / std::hypot(1, errors(row) / kUsualError);
        cv::Mat1d change;
        cv::solve(weighted.t() * slopes + (kPull + kDamping) * cv::Mat1d::eye(kRateCount, kRateCount),
                  weighted.t() * errors + kPull * logarithms, change);
        logarithms -= change / std::max(1.0, cv::norm(change, cv::NORM_INF));
    }
    return cv::checkRange(logarithms) ? ratesAt(logarithms) : Rates();
}

} // namespace aira::train
