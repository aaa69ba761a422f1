/// The matrix is dense, but made as D + u v', so the determinant lemma gives every shift's determinant. The last
/// factors are also multiplied with a random vector, which involves each of their elements.
#include "lud.h"

#include <stdlib.h>

static const Program kProgram = {.name = "lud",
                                 .nCounts = "rows, rounded up to a multiple of 32",
                                 .stepsCount = "shifted matrices to factor",
                                 .largestN = 40000,
                                 .tiny = {160, 2},
                                 .small = {992, 24},
                                 .medium = {2016, 40},
                                 .large = {4000, 66}};

/// Element i of D, u and v.
typedef struct {
    float d, u, v;
} Generator;

/// The mean error in the logarithm of a pivot, for the worst shift.
static double determinantError(const Scan* scan, const Generator* generators) {
    double error = 0;
    for (int s = 0; s < scan->shiftCount; s++) {
        double logarithm = 0;
        double correction = 1;
        for (int i = 0; i < scan->n; i++) {
            const double d = (double)generators[i].d + scan->shifts[s];
            logarithm += log(d);
            correction += (double)generators[i].u * generators[i].v / d;
        }
        error = worse(error, (scan->logDeterminants[s] - logarithm - log(correction)) / scan->n);
    }
    return error;
}

static double dot(const float* row, const double* x, int count) {
    double sum = 0;
    for (int j = 0; j < count; j++)
        sum += row[j] * x[j];
    return sum;
}

/// Compares L U x with (A + shift I) x, relative to the size that such sums have.
static double productError(const Scan* scan, const Generator* generators, Random* random) {
    const int n = scan->n;
    double* x = allocate(n, sizeof(double));
    double* ux = allocate(n, sizeof(double));
    double vx = 0;
    for (int i = 0; i < n; i++) {
        x[i] = randomBetween(random, 0.5F, 1);
        vx += generators[i].v * x[i];
    }
    double error = 0;
    for (int i = 0; i < n; i++) {
        const float* row = &scan->factors[(size_t)i * n];
        ux[i] = dot(row + i, x + i, n - i);
        const double expected = (generators[i].d + scan->shifts[scan->shiftCount - 1]) * x[i] + generators[i].u * vx;
        error = worse(error, (dot(row, ux, i) + ux[i] - expected) / sqrt(n));
    }
    free(x);
    free(ux);
    return error;
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    const int n = roundUp(options.n, kBlock);
    const size_t elements = (size_t)n * n;
    Random random = {options.seed};
    Scan scan = {.n = n,
                 .matrix = allocate(elements, sizeof(float)),
                 .shiftCount = options.steps,
                 .shifts = allocate(options.steps, sizeof(float)),
                 .logDeterminants = allocateZeroed(options.steps, sizeof(double)),
                 .factors = allocate(elements, sizeof(float))};
    // u and v agree in sign, which keeps every pivot positive.
    Generator* generators = allocate(n, sizeof(Generator));
    for (int i = 0; i < n; i++) {
        generators[i].d = randomBetween(&random, 1, 2);
        generators[i].u = randomBetween(&random, -1, 1);
        generators[i].v = generators[i].u * randomBetween(&random, 0.5F, 1);
    }
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            scan.matrix[i * n + j] = generators[i].u * generators[j].v;
        scan.matrix[i * n + i] += generators[i].d;
    }
    for (int s = 0; s < scan.shiftCount; s++)
        scan.shifts[s] = randomBetween(&random, 0, 2);

    const double seconds = solve(&scan);

    if (options.corrupt)
        scan.factors[n / 2 * n + n - 1] += 0.1F;
    const double error = worse(determinantError(&scan, generators), productError(&scan, generators, &random));
    return report(2 * elements * sizeof(float), seconds, error, 5e-5);
}
