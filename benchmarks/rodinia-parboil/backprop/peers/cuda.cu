/// A block sums each row of weights. Only the sums cross to the host; the error terms return as a kernel argument.
#include "../../../common/cuda_support.cuh"

extern "C" {
#include "../backprop.h"
}

constexpr int kSumThreads = 1024;
constexpr int kAdjustThreads = 256;

struct Deltas {
    float of[kHidden];
};

static __global__ void feedForward(int inputs, const float* __restrict__ weights, const float* __restrict__ input,
                                   float* __restrict__ sums) {
    const float* row = weights + blockIdx.x * inputs;
    float sum = 0;
#pragma unroll 4
    for (int k = threadIdx.x; k < inputs; k += kSumThreads)
        sum += row[k] * input[k];
    sum = blockSum(sum);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

static __global__ void adjustWeights(int inputs, float* __restrict__ weights, float* __restrict__ changes,
                                     const float* __restrict__ input, const Deltas deltas, float rate, float momentum) {
    const int k = blockIdx.x * kAdjustThreads + threadIdx.x;
    if (k >= inputs)
        return;
    const int at = blockIdx.y * inputs + k;
    const float change = rate * deltas.of[blockIdx.y] * input[k] + momentum * changes[at];
    weights[at] += change;
    changes[at] = change;
}

double solve(Network* network) {
    const int inputs = network->inputs;
    const size_t row = inputs;
    DeviceArray<float> weights(kHidden * row);
    DeviceArray<float> changes(kHidden * row);
    DeviceArray<float> samples(kSamples * row);
    DeviceArray<float> deviceSums(kHidden);
    for (int j = 0; j < kHidden; j++)
        weights.upload(network->weights[j], j * row, row);
    for (int s = 0; s < kSamples; s++)
        samples.upload(network->samples[s], s * row, row);

    const double start = finishedSeconds();
    for (int step = 0; step < network->steps; step++) {
        const float* input = samples.data() + step % kSamples * row;
        float sums[kHidden];
        Deltas deltas;
        launch(feedForward, kHidden, kSumThreads, inputs, weights.data(), input, deviceSums.data());
        deviceSums.download(sums);
        trainOutputLayer(&network->output, step % kSamples, sums, deltas.of);
        launch(adjustWeights, dim3(blocksFor(inputs, kAdjustThreads), kHidden), kAdjustThreads, inputs, weights.data(),
               changes.data(), input, deltas, network->rate, network->momentum);
    }
    const double seconds = finishedSeconds() - start;

    for (int j = 0; j < kHidden; j++)
        weights.download(network->weights[j], j * row, row);
    return seconds;
}
