/// Training only ever adds multiples of the samples to a row of weights. The check repeats the whole training on those
/// multiples, which costs nothing beside the real thing, and then compares every weight.
#include "backprop.h"

#include <float.h>

static const Program kProgram = {.name = "backprop",
                                 .nCounts = "input units",
                                 .stepsCount = "samples shown",
                                 .largestN = 1 << 20,
                                 .tiny = {300, 10},
                                 .small = {4000, 1200},
                                 .medium = {20000, 2200},
                                 .large = {64000, 7000}};

static float sigmoid(float x) {
    return 1 / (1 + expf(-x));
}

void trainOutputLayer(OutputLayer* layer, int sample, const float* sums, float* deltas) {
    float hidden[kHidden];
    for (int j = 0; j < kHidden; j++) {
        hidden[j] = sigmoid(sums[j]);
        deltas[j] = 0;
    }
    for (int o = 0; o < kOutputs; o++) {
        float sum = 0;
        for (int j = 0; j < kHidden; j++)
            sum += layer->weights[o][j] * hidden[j];
        const float output = sigmoid(sum);
        const float delta = output * (1 - output) * (layer->targets[sample][o] - output);
        for (int j = 0; j < kHidden; j++) {
            deltas[j] += hidden[j] * (1 - hidden[j]) * delta * layer->weights[o][j];
            layer->weights[o][j] += layer->rate * delta * hidden[j];
        }
    }
}

static float* randomRow(Random* random, int count, float limit) {
    float* row = allocate(count, sizeof(float));
    for (int k = 0; k < count; k++)
        row[k] = randomBetween(random, -limit, limit);
    return row;
}

static float firstWeightLimit(int inputs) {
    return 0.25F / sqrtf((float)inputs);
}

/// Draws the hidden weights first, so that the check can draw them again from the seed.
static Network makeNetwork(const Options* options) {
    Random random = {options->seed};
    // Longer runs learn more slowly, so that their last steps still change the weights by more than rounding.
    const float pace = fminf(1, 100 / (float)options->steps);
    Network network = {.inputs = options->n,
                       .steps = options->steps,
                       .rate = 12 * pace / (float)options->n,
                       .momentum = 0.3F,
                       .samples = allocate(kSamples, sizeof(float*)),
                       .weights = allocate(kHidden, sizeof(float*)),
                       .output.rate = 0.02F * pace};
    for (int j = 0; j < kHidden; j++)
        network.weights[j] = randomRow(&random, options->n, firstWeightLimit(options->n));
    for (int s = 0; s < kSamples; s++)
        network.samples[s] = randomRow(&random, options->n, 1);
    for (int o = 0; o < kOutputs; o++) {
        for (int j = 0; j < kHidden; j++)
            network.output.weights[o][j] = randomBetween(&random, -0.25F, 0.25F);
        for (int s = 0; s < kSamples; s++)
            network.output.targets[s][o] = randomBetween(&random, 0.1F, 0.9F);
    }
    return network;
}

static void dotWithSamples(const Network* network, const float* row, double* dots) {
    double sums[kSamples] = {0};
    for (int k = 0; k < network->inputs; k++)
        for (int s = 0; s < kSamples; s++)
            sums[s] += (double)row[k] * network->samples[s][k];
    for (int s = 0; s < kSamples; s++)
        dots[s] = sums[s];
}

/// How much of each sample the training of this untrained network will add to each row of weights.
static void predictTraining(const Network* network, double added[kHidden][kSamples]) {
    double overlap[kSamples][kSamples];
    double firstSums[kHidden][kSamples];
    double change[kHidden][kSamples] = {{0}};
    for (int s = 0; s < kSamples; s++)
        dotWithSamples(network, network->samples[s], overlap[s]);
    for (int j = 0; j < kHidden; j++)
        dotWithSamples(network, network->weights[j], firstSums[j]);

    OutputLayer output = network->output;
    for (int step = 0; step < network->steps; step++) {
        const int shown = step % kSamples;
        float sums[kHidden];
        float deltas[kHidden];
        for (int j = 0; j < kHidden; j++) {
            double sum = firstSums[j][shown];
            for (int s = 0; s < kSamples; s++)
                sum += added[j][s] * overlap[s][shown];
            sums[j] = (float)sum;
        }
        trainOutputLayer(&output, shown, sums, deltas);
        for (int j = 0; j < kHidden; j++) {
            for (int s = 0; s < kSamples; s++) {
                change[j][s] = (s == shown ? network->rate * deltas[j] : 0) + network->momentum * change[j][s];
                added[j][s] += change[j][s];
            }
        }
    }
}

typedef struct {
    double error, tolerance;
} Verdict;

/// Both figures are relative to the largest change that training made to a weight. The tolerance allows each step to
/// round a weight the same way, as it does when it adds nearly the same small amount again and again.
static Verdict judge(const Network* network, double added[kHidden][kSamples], uint64_t seed) {
    Random random = {seed};
    const float limit = firstWeightLimit(network->inputs);
    double error = 0;
    double largestChange = 0;
    for (int j = 0; j < kHidden; j++) {
        for (int k = 0; k < network->inputs; k++) {
            double change = 0;
            for (int s = 0; s < kSamples; s++)
                change += added[j][s] * network->samples[s][k];
            error = worse(error, network->weights[j][k] - (randomBetween(&random, -limit, limit) + change));
            largestChange = worse(largestChange, change);
        }
    }
    const double rounding = network->steps * (limit + largestChange) * FLT_EPSILON / 2;
    return (Verdict){error / largestChange, 1e-3 + rounding / largestChange};
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    Network network = makeNetwork(&options);
    double added[kHidden][kSamples] = {{0}};
    predictTraining(&network, added);

    const double seconds = solve(&network);

    if (options.corrupt)
        network.weights[kHidden / 2][options.n / 2] += 0.01F;
    const Verdict verdict = judge(&network, added, options.seed);
    return report((2 * kHidden + kSamples) * sizeof(float) * options.n, seconds, verdict.error, verdict.tolerance);
}
