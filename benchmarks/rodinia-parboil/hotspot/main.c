/// The first temperatures and the power are products of waves, so every cell of the result has a closed form.
#include "../../common/waves.h"
#include "hotspot.h"

static const Program kProgram = {.name = "hotspot",
                                 .nCounts = "cells along a side",
                                 .stepsCount = "time steps",
                                 .largestN = 40000,
                                 .tiny = {150, 11},
                                 .small = {1000, 700},
                                 .medium = {2000, 1300},
                                 .large = {4000, 3500}};

/// Degrees above the air, both of the first pattern and of what the mean power would reach in the end.
static const double kWarmth = 20;

typedef struct {
    Wave down, across;
} Pattern;

static Pattern randomPattern(Random* random, int n, int steps) {
    const Wave down = insulatedWave(n, lastingHalfPeriods(random, n, steps));
    return (Pattern){down, insulatedWave(n, lastingHalfPeriods(random, n, steps))};
}

static double patternAt(const Pattern* pattern, int r, int c) {
    return pattern->down.at[r] * pattern->across.at[c];
}

static double factorPerStep(const Material* m, const Pattern* pattern) {
    return 1.0 + m->down * pattern->down.curvature + m->across * pattern->across.curvature - m->toAir;
}

static double largestError(const Chip* chip, const Pattern* first, const Pattern* load) {
    const Material* m = &chip->material;
    const double meanPower = kWarmth * m->toAir;
    const double mean = m->airTemperature + meanPower * geometricSum(1.0 - m->toAir, chip->steps);
    const double faded = kWarmth * pow(factorPerStep(m, first), chip->steps);
    const double built = meanPower * geometricSum(factorPerStep(m, load), chip->steps);
    double error = 0;
    for (int r = 0; r < chip->n; r++) {
        for (int c = 0; c < chip->n; c++) {
            const double expected = mean + faded * patternAt(first, r, c) + built * patternAt(load, r, c);
            error = worse(error, chip->temperature[r * chip->n + c] - expected);
        }
    }
    return error;
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    const int n = options.n;
    const size_t cells = (size_t)n * n;
    Random random = {options.seed};
    const Pattern first = randomPattern(&random, n, options.steps);
    const Pattern load = randomPattern(&random, n, options.steps);
    Chip chip = {.n = n,
                 .steps = options.steps,
                 .material = {0.2F, 0.15F, fminf(0.05F, 1 / (float)options.steps), 25},
                 .power = allocate(cells, sizeof(float)),
                 .temperature = allocate(cells, sizeof(float))};
    const Material material = chip.material;
    for (int r = 0; r < n; r++) {
        for (int c = 0; c < n; c++) {
            chip.temperature[r * n + c] = (float)(material.airTemperature + kWarmth * patternAt(&first, r, c));
            chip.power[r * n + c] = (float)(kWarmth * material.toAir * (1 + patternAt(&load, r, c)));
        }
    }

    const double seconds = solve(&chip);

    if (options.corrupt)
        chip.temperature[cells / 2] += 0.1F;
    return report(3 * cells * sizeof(float), seconds, largestError(&chip, &first, &load), 1e-4 + 1e-6 * options.steps);
}
