#include "dispatch/estimator.hpp"

#include "client/client.hpp"
#include "dispatch/process.hpp"
#include "dispatch/warning.hpp"
#include "predictor/model.hpp"

#include <link.h>
#include <unistd.h>

#include <cmath>

namespace aira {
namespace {

/// Not dladdr, which takes a lock that the main thread holds while a library's constructor runs.
std::string folderOfThisLibrary() {
    std::string path;
    dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t, void* data) {
            const auto here = reinterpret_cast<std::uintptr_t>(&folderOfThisLibrary) - object->dlpi_addr;
            for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
                if (segment.p_type == PT_LOAD && here - segment.p_vaddr < segment.p_memsz) {
                    *static_cast<std::string*>(data) = object->dlpi_name;
                    return 1;
                }
            }
            return 0;
        },
        &path);
    return path.substr(0, path.rfind('/') + 1);
}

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
