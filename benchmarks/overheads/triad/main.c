/// The inputs are whole numbers, so every element of the result is known exactly.
#include "triad.h"

#include <stdio.h>

static const Program kProgram = {.name = "triad",
                                 .nCounts = "elements of each array",
                                 .stepsCount = "passes",
                                 .largestN = 1 << 30,
                                 .tiny = {50000, 10},
                                 .small = {1000000, 1400},
                                 .medium = {8000000, 900},
                                 .large = {24000000, 2400}};

static double firstValue(int i) {
    return i % 1021;
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    const int n = options.n;
    Random random = {options.seed};
    Triad triad = {.n = n,
                   .steps = options.steps,
                   .scalar = 3,
                   .a = allocate(n, sizeof(double)),
                   .b = allocate(n, sizeof(double)),
                   .c = allocate(n, sizeof(double))};
    for (int i = 0; i < n; i++) {
        triad.b[i] = firstValue(i);
        triad.c[i] = 1 + randomBelow(&random, 1000);
    }

    const double seconds = solve(&triad);

    const size_t workingSet = 3 * sizeof(double) * n;
    const int lateSteps = triad.steps - triad.steps / 2;
    printf("bandwidth: %.1f GB/s\n", 1e-9 * (double)workingSet * lateSteps / triad.lateSeconds);
    if (options.corrupt)
        triad.b[n / 2] += 1;
    double error = 0;
    for (int i = 0; i < n; i++)
        error = worse(error, triad.b[i] - (firstValue(i) + triad.steps * triad.scalar * triad.c[i]));
    return report(workingSet, seconds, error, 0);
}
