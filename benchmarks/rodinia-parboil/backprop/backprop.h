/// Trains a perceptron with one hidden layer by back-propagation with momentum, one sample at a time.
#pragma once

#include "../../common/harness.h"

enum { kHidden = 256, kOutputs = 4, kSamples = 4 };

/// So small that every version trains it serially on the host.
typedef struct {
    float rate;
    float weights[kOutputs][kHidden];
    float targets[kSamples][kOutputs];
} OutputLayer;

typedef struct {
    int inputs;
    int steps; ///< Step s shows sample s % kSamples.
    float rate;
    float momentum;
    float** samples; ///< kSamples rows of `inputs` values.
    float** weights; ///< kHidden rows of `inputs` values: the result.
    OutputLayer output;
} Network;

/// Takes the hidden units' weighted sums, trains the output layer, and gives the hidden units' error terms.
void trainOutputLayer(OutputLayer* layer, int sample, const float* sums, float* deltas);

/// Returns the seconds spent training.
double solve(Network* network);
