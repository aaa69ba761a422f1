#pragma once

#include "predictor/model.hpp"
#include "train/fit.hpp"

#include <optional>

namespace aira::train {

/// How well one way of choosing a device did.
struct Choices {
    double right = 0;      ///< The share of the clear cases: those in which the devices differ by 20% or more.
    double overOracle = 0; ///< Total time over that of always choosing right.
};

struct Score {
    std::string name;
    Choices resident;                ///< With the data already on whichever device runs the launch.
    Choices copied;                  ///< With the data copied to the GPU and back for the one launch.
    std::optional<Prediction> error; ///< The median factor between predicted and measured times.
};

struct Evaluation {
    std::size_t programs = 0;
    std::size_t samples = 0;
    std::size_t folds = 0; ///< 0 where a given model was scored.
    std::vector<Score> scores;
    std::vector<Prediction> predicted{}; ///< By the model, for each sample.
};

/// Predicts each program with networks that never saw it, and scores that beside simpler rules. Random folds would
/// flatter: a program's other sizes give its answers away.
tl::expected<Evaluation, std::string> crossValidate(const Profile& samples, const FitOptions& options);

/// Scores a finished model. That is fair only on programs that it was not trained on.
tl::expected<Evaluation, std::string> scoreModel(const Profile& samples, const Model& model);

std::string formatTable(const Evaluation& evaluation);
std::string formatJson(const Evaluation& evaluation);

} // namespace aira::train
