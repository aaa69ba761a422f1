#include "dispatch/estimator.hpp"

#include "client/client.hpp"
#include "dispatch/process.hpp"
#include "dispatch/surroundings.hpp"
#include "dispatch/warning.hpp"
#include "predictor/model.hpp"

#include <unistd.h>

#include <cmath>

namespace aira {
namespace {

Model loadModel() {
    std::string path = Process::get().settings().modelFile;
    if (path.empty()) {
        path = folderOfThisLibrary() + kPretrainedModel;
        if (access(path.c_str(), F_OK) != 0)
            return {}; // libaira.so was copied on its own, which is no mistake.
    }
    auto model = Model::load(path);
    if (!model)
        warn(model.error() + "; using a roofline estimate instead of that model");
    return model.value_or(Model());
}

bool usable(double seconds) {
    return std::isfinite(seconds) && seconds > 0;
}

} // namespace

Estimate estimate(const Features& features) {
    if (Process::get().settings().modelFile.empty()) {
        const auto prediction = client::predict(features);
        if (prediction && usable(prediction->cpuSeconds) && usable(prediction->gpuSeconds))
            return {*prediction, "airad's model"};
    }
    static const auto* const model = new Model(loadModel());
    return {model->predict(features), model->trained() ? "model" : "roofline"};
}

} // namespace aira
