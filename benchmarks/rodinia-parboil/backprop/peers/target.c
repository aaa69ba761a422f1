#include "../../../common/target_support.h"
#include "../backprop.h"

#include <string.h>

/// Rows are summed in pieces, because 256 of them would leave most of a GPU idle.
enum { kPieces = 32 };

static void feedForward(const float* weights, const float* input, int inputs, float* sums) {
    float pieces[kHidden * kPieces];
#pragma omp target teams distribute parallel for map(from : pieces)
    for (int piece = 0; piece < kHidden * kPieces; piece++) {
        const float* row = weights + piece / kPieces * inputs;
        const int first = piece % kPieces * inputs / kPieces;
        const int end = (piece % kPieces + 1) * inputs / kPieces;
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int k = first; k < end; k++)
            sum += row[k] * input[k];
        pieces[piece] = sum;
    }
    memset(sums, 0, kHidden * sizeof(float));
    for (int piece = 0; piece < kHidden * kPieces; piece++)
        sums[piece / kPieces] += pieces[piece];
}

static void adjustWeights(float* weights, float* changes, const float* input, int inputs, const float* deltas,
                          float rate, float momentum) {
#pragma omp target teams distribute parallel for simd map(to : deltas[0 : kHidden])
    for (int at = 0; at < kHidden * inputs; at++) {
        const float change = rate * deltas[at / inputs] * input[at % inputs] + momentum * changes[at];
        weights[at] += change;
        changes[at] = change;
    }
}

static float* flatten(float** rows, int count, size_t length) {
    float* flat = allocate(count * length, sizeof(float));
    for (int i = 0; i < count; i++)
        memcpy(flat + i * length, rows[i], length * sizeof(float));
    return flat;
}

double solve(Network* network) {
    requireDevice();
    const int inputs = network->inputs;
    const int count = kHidden * inputs;
    float* weights = flatten(network->weights, kHidden, inputs);
    float* samples = flatten(network->samples, kSamples, inputs);
    float* changes = allocateZeroed(count, sizeof(float));
    double seconds = 0;

#pragma omp target data map(tofrom : weights[0 : count]) map(to : changes[0 : count], samples[0 : kSamples * inputs])
    {
        const double start = wallSeconds();
        for (int step = 0; step < network->steps; step++) {
            const float* input = samples + step % kSamples * inputs;
            float sums[kHidden];
            float deltas[kHidden];
            feedForward(weights, input, inputs, sums);
            trainOutputLayer(&network->output, step % kSamples, sums, deltas);
            adjustWeights(weights, changes, input, inputs, deltas, network->rate, network->momentum);
        }
        seconds = wallSeconds() - start;
    }

    for (int j = 0; j < kHidden; j++)
        memcpy(network->weights[j], weights + j * inputs, inputs * sizeof(float));
    free(weights);
    free(samples);
    free(changes);
    return seconds;
}
