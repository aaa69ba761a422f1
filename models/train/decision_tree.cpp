#include "train/decision_tree.hpp"

#include <opencv2/ml.hpp>

#include <algorithm>

namespace aira::train {
namespace {

/// OpenMP has no local memory, so the third ratio keeps only its other factor, the work items.
cv::Mat1f ratiosOf(const Profile& samples) {
    cv::Mat1d rows;
    for (const Sample& sample : samples) {
        const Features& f = sample.features;
        const double trips = f.instructions / std::max(f.numInst, 1.0);
        const double accesses = std::max((f.loadOps + f.storeOps) * trips, 1.0);
        const double compute = (f.intOps + f.floatOps + f.logicOps) * trips;
        rows.push_back(cv::Mat1d({1, 4}, {(f.memoryTx + f.memoryRx) / (compute + accesses),
                                          1 - std::min(f.scattered / accesses, 1.0), f.workItems, compute / accesses}));
    }
    return cv::Mat1f(cv::Mat(cv::min(rows, 1e30)));
}

} // namespace

std::vector<bool> classifyByTree(const Profile& training, const std::vector<bool>& gpuWins, const Profile& unseen) {
    constexpr int kDepth = 8;
    const auto tree = cv::ml::DTrees::create();
    tree->setMaxDepth(kDepth);
    tree->setCVFolds(0); // OpenCV's pruning is not implemented.
    tree->train(ratiosOf(training), cv::ml::ROW_SAMPLE,
                cv::Mat1i(std::vector<int>(gpuWins.begin(), gpuWins.end()), true));
    cv::Mat1f answers;
    tree->predict(ratiosOf(unseen), answers);
    return {answers.begin(), answers.end()};
}

} // namespace aira::train
