#pragma once

#include "predictor/features.hpp"

#include <tl/expected.hpp>

#include <memory>
#include <string>

namespace aira {

struct Network;

/// Predicts how long a launch takes on each device. Immutable, cheap to copy, and safe to share between threads.
class Model {
public:
    /// The roofline estimate alone, for when there is no trained model.
    Model() = default;
    explicit Model(std::shared_ptr<const Network> network) : network_(std::move(network)) {}

    /// Reads a `*.model` file. The error is a sentence that names the file and what is wrong with it.
    static tl::expected<Model, std::string> load(const std::string& path);

    /// Finite and positive whatever the features hold. Allocates nothing.
    [[nodiscard]] Prediction predict(const Features& features) const noexcept;

    /// Null for the roofline estimate.
    [[nodiscard]] const Network* network() const noexcept { return network_.get(); }
    [[nodiscard]] bool trained() const noexcept { return network_ != nullptr; }

private:
    std::shared_ptr<const Network> network_;
};

/// Where the pretrained model lies, relative to `bin/` or `lib/`.
inline constexpr const char* kPretrainedModel = "../share/aira/default.model";

} // namespace aira
