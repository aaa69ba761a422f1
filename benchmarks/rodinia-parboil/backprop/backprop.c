#include "backprop.h"

#include <stdlib.h>

static void feedForward(float** weights, const float* input, int inputs, float* sums) {
#pragma omp parallel for
    for (int j = 0; j < kHidden; j++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int k = 0; k < inputs; k++)
            sum += weights[j][k] * input[k];
        sums[j] = sum;
    }
}

static void adjustWeights(float** weights, float** changes, const float* input, int inputs, const float* deltas,
                          float rate, float momentum) {
#pragma omp parallel for
    for (int j = 0; j < kHidden; j++) {
        for (int k = 0; k < inputs; k++) {
            const float change = rate * deltas[j] * input[k] + momentum * changes[j][k];
            weights[j][k] += change;
            changes[j][k] = change;
        }
    }
}

double solve(Network* network) {
    float sums[kHidden];
    float deltas[kHidden];
    float** changes = allocate(kHidden, sizeof(float*));
    for (int j = 0; j < kHidden; j++)
        changes[j] = allocateZeroed(network->inputs, sizeof(float));

    const double start = wallSeconds();
    for (int step = 0; step < network->steps; step++) {
        const float* input = network->samples[step % kSamples];
        feedForward(network->weights, input, network->inputs, sums);
        trainOutputLayer(&network->output, step % kSamples, sums, deltas);
        adjustWeights(network->weights, changes, input, network->inputs, deltas, network->rate, network->momentum);
    }
    const double seconds = wallSeconds() - start;

    for (int j = 0; j < kHidden; j++)
        free(changes[j]);
    free(changes);
    return seconds;
}
