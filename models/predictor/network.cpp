#include "predictor/network.hpp"

#include <algorithm>
#include <cmath>

namespace aira {
namespace {

constexpr std::size_t kExtendedInputCount = 20;

/// Shares and ratios rather than counts: they describe the kind of kernel, which is what the roofline gets wrong.
std::array<double, kExtendedInputCount> extendedInputs(const Features& f, const Prediction& estimate) {
    const auto share = [](double part, double whole) { return std::log(0.01 + part / (whole + 1)); };
    return {
        share(f.intOps, f.numInst),
        share(f.logicOps, f.numInst),
        share(f.loadOps, f.numInst),
        share(f.storeOps, f.numInst),
        share(f.funcCalls * 10, f.numInst),
        share(f.condBranches, f.numInst),
        std::log(1 + f.cyclComp),
        share(f.floatOperations, f.instructions),
        share(f.memoryBytes, f.instructions),
        share(f.scattered * 8, f.memoryBytes),
        share(f.cpuScattered * 8, f.memoryBytes),
        share(f.atomics * 8, f.memoryBytes),
        share(f.cpuCycles > 0 ? f.cpuCycles : f.instructions / 2, f.instructions),
        std::log(1 + f.instructions),
        std::log(1 + std::max(f.deviceItems, f.workItems)),
        std::log(1 + f.memoryTx),
        std::log(1 + f.workItems * f.memoryBytes / (1 + f.memoryTx)),
        std::log(f.cpuThreads),
        std::log(estimate.cpuSeconds),
        std::log(estimate.gpuSeconds),
    };
}

/// Half the cost of std::tanh, whose care near zero is of no use here.
double squash(double x) {
    return 1 - 2 / (std::exp(2 * std::clamp(x, -20.0, 20.0)) + 1);
}

void apply(const Layer& layer, const Activations& in, Activations& out) {
    const double* weight = layer.weights.data();
    for (std::size_t output = 0; output < layer.outputs; ++output) {
        double sum = *weight++;
        for (std::size_t input = 0; input < layer.inputs; ++input)
            sum += *weight++ * in[input];
        out[output] = layer.squashed ? squash(sum) : sum;
    }
}

double within(double value, Bounds bounds) {
    return value > bounds.low ? std::min(value, bounds.high) : bounds.low;
}

} // namespace

std::size_t inputCount(Layout layout) noexcept {
    return layout == Layout::Published ? kPublishedFeatureCount : kExtendedInputCount;
}

Encoding encode(Layout layout, const Rates& rates, const Features& features) noexcept {
    const Features clean = sanitised(features);
    Encoding encoding;
    if (layout == Layout::Published) {
        for (std::size_t i = 0; i < kPublishedFeatureCount; ++i)
            encoding.inputs[i] = std::log(1 + clean.*kFeatureFields[i].member);
        encoding.baseline = {1, 1};
    } else {
        encoding.baseline = roofline(clean, rates);
        std::ranges::copy(extendedInputs(clean, encoding.baseline), encoding.inputs.begin());
    }
    return encoding;
}

Prediction evaluate(const Network& network, const Features& features) noexcept {
    Encoding encoding = encode(network.layout, network.rates, features);
    Activations spare{};
    Activations* in = &encoding.inputs;
    Activations* out = &spare;
    for (std::size_t i = 0; i < network.inputBounds.size(); ++i)
        (*in)[i] = within((*in)[i], network.inputBounds[i]);
    for (const Layer& layer : network.layers) {
        apply(layer, *in, *out);
        std::swap(in, out);
    }
    if (network.speeds != Speeds()) {
        const Features clean = sanitised(features);
        const Prediction there = roofline(clean, network.rates);
        const Prediction here = roofline(clean, network.rates, network.speeds);
        encoding.baseline.cpuSeconds *= here.cpuSeconds / there.cpuSeconds;
        encoding.baseline.gpuSeconds *= here.gpuSeconds / there.gpuSeconds;
    }
    return {encoding.baseline.cpuSeconds * std::exp(within((*in)[0], network.outputBounds[0])),
            encoding.baseline.gpuSeconds * std::exp(within((*in)[1], network.outputBounds[1]))};
}

} // namespace aira
