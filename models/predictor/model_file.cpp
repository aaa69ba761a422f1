#include "predictor/model_file.hpp"

#include "predictor/sealed_file.hpp"

#include <algorithm>

namespace aira {
namespace {

constexpr FileFormat kFormat{"aira-model", 1};
constexpr std::size_t kMaxLayers = 8;

std::string formatBounds(const char* keyword, Bounds bounds) {
    return std::string(keyword) + ' ' + formatNumber(bounds.low) + ' ' + formatNumber(bounds.high) + '\n';
}

Bounds readBounds(WordReader& reader, const char* keyword) {
    reader.expect(keyword);
    const double low = reader.number();
    return {low, reader.number()};
}

Layer readLayer(WordReader& reader, std::size_t inputs) {
    Layer layer;
    reader.expect("layer");
    layer.inputs = inputs;
    layer.outputs = reader.count(kMaxLayerWidth);
    layer.squashed = reader.accept("tanh");
    if (!layer.squashed)
        reader.expect("linear");
    layer.weights.resize(layer.outputs * (inputs + 1));
    for (double& weight : layer.weights)
        weight = reader.number();
    return layer;
}

} // namespace

std::string formatNetwork(const Network& network) {
    std::string body = network.layout == Layout::Published ? "layout published\n" : "layout extended\n";
    for (const Speeds::Device& device : {network.speeds.cpu, network.speeds.gpu})
        body += "speeds " + formatNumber(device.start) + ' ' + formatNumber(device.arithmetic) + ' ' +
                formatNumber(device.memory) + '\n';
    for (const RateField& field : kRateFields)
        body += std::string(field.name) + ' ' + formatNumber(network.rates.*field.member) + '\n';
    for (const Bounds bounds : network.inputBounds)
        body += formatBounds("input", bounds);
    for (const Bounds bounds : network.outputBounds)
        body += formatBounds("output", bounds);
    for (const Layer& layer : network.layers) {
        body += "layer " + std::to_string(layer.outputs) + (layer.squashed ? " tanh\n" : " linear\n");
        for (std::size_t i = 0; i < layer.weights.size(); ++i)
            body += formatNumber(layer.weights[i]) + ((i + 1) % (layer.inputs + 1) == 0 ? '\n' : ' ');
    }
    return seal(kFormat, body);
}

tl::expected<Network, std::string> parseNetwork(std::string_view text) {
    const auto body = unseal(kFormat, text);
    if (!body)
        return tl::make_unexpected(body.error());

    WordReader reader(*body);
    Network network;
    reader.expect("layout");
    const std::string_view layout = reader.word();
    if (layout != "published" && layout != "extended")
        return tl::make_unexpected("its layout is neither \"published\" nor \"extended\"");
    network.layout = layout == "published" ? Layout::Published : Layout::Extended;

    for (Speeds::Device* device : {&network.speeds.cpu, &network.speeds.gpu}) {
        reader.expect("speeds");
        for (double* speed : {&device->start, &device->arithmetic, &device->memory})
            *speed = std::clamp(reader.number(), 1 / kMaxSpeed, kMaxSpeed);
    }
    for (const RateField& field : kRateFields) {
        if (double& rate = network.rates.*field.member; reader.accept(field.name))
            rate = std::clamp(reader.number(), rate / kMaxSpeed, rate * kMaxSpeed);
    }
    std::size_t width = inputCount(network.layout);
    for (std::size_t i = 0; i < width; ++i)
        network.inputBounds.push_back(readBounds(reader, "input"));
    for (Bounds& bounds : network.outputBounds)
        bounds = readBounds(reader, "output");
    while (!reader.atEnd() && network.layers.size() < kMaxLayers) {
        network.layers.push_back(readLayer(reader, width));
        width = network.layers.back().outputs;
    }

    if (!reader.good() || !reader.atEnd())
        return tl::make_unexpected(WordReader::kFault);
    if (width != network.outputBounds.size())
        return tl::make_unexpected("its last layer does not have one output for each device");
    if (!std::ranges::all_of(network.outputBounds, [](Bounds b) {
            return -kMaxLogRatio <= b.low && b.low <= b.high && b.high <= kMaxLogRatio;
        }))
        return tl::make_unexpected("its outputs are out of range");
    return network;
}

} // namespace aira
