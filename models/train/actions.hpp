/// What each of aira-train's commands does.
#pragma once

#include "train/fit.hpp"
#include "train/profiler.hpp"
#include "train/tuning_runs.hpp"

namespace aira::train {

/// Everything that the command line can give.
struct Arguments {
    Batch batch;
    std::string commandsFile;
    std::string part = "1/1";
    std::vector<std::string> words;
    ProfileOptions profile;
    int mostRuns = TuningOptions().mostRuns;

    std::vector<std::string> profiles;
    FitOptions fit;
    bool published = false;
    std::size_t versions = 4;
    std::string model;
    std::string output;
    bool json = false;
};

using Status = tl::expected<void, std::string>;

Status runProfile(const Arguments& arguments);
Status runFit(const Arguments& arguments);
Status runEvaluate(const Arguments& arguments);
Status runCalibrate(const Arguments& arguments);

Status runTune(const Arguments& arguments);
Status runProfileFlags(const Arguments& arguments);
Status runFitFlags(const Arguments& arguments);
Status runEvaluateFlags(const Arguments& arguments);

} // namespace aira::train
