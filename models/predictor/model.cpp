#include "predictor/model.hpp"

#include "predictor/model_file.hpp"
#include "predictor/roofline.hpp"
#include "predictor/sealed_file.hpp"

namespace aira {

tl::expected<Model, std::string> Model::load(const std::string& path) {
    constexpr std::size_t kMaxFileBytes = std::size_t{4} << 20;
    const auto text = readWholeFile(path, kMaxFileBytes);
    if (!text)
        return tl::make_unexpected(path + ": " + text.error());
    auto network = parseNetwork(*text);
    if (!network)
        return tl::make_unexpected(path + ": " + network.error());
    return Model(std::make_shared<const Network>(std::move(*network)));
}

Prediction Model::predict(const Features& features) const noexcept {
    return network_ ? evaluate(*network_, features) : roofline(sanitised(features));
}

} // namespace aira
