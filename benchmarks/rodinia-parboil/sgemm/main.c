/// Freivalds' check: a random row vector is taken through the same chain, at n^2 operations a product, and compared
/// with that vector times the result.
#include "sgemm.h"

#include <stdlib.h>

static const Program kProgram = {.name = "sgemm",
                                 .nCounts = "rows and columns",
                                 .stepsCount = "products",
                                 .largestN = 40000,
                                 .tiny = {150, 2},
                                 .small = {800, 16},
                                 .medium = {2000, 10},
                                 .large = {4000, 14}};

static float* randomMatrix(Random* random, int n, float limit) {
    float* matrix = allocate((size_t)n * n, sizeof(float));
    for (int i = 0; i < n * n; i++)
        matrix[i] = randomBetween(random, -limit, limit);
    return matrix;
}

static double* rowTimes(const double* row, const float* matrix, int n) {
    double* product = allocateZeroed(n, sizeof(double));
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            product[j] += row[i] * matrix[i * n + j];
    return product;
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    const int n = options.n;
    Random random = {options.seed};
    Chain chain = {.n = n, .products = options.steps};
    chain.a = randomMatrix(&random, n, sqrtf(3 / (float)n)); // A product then keeps the size of X's elements.
    chain.x = randomMatrix(&random, n, 1);
    double* probe = allocate(n, sizeof(double));
    for (int i = 0; i < n; i++)
        probe[i] = randomBetween(&random, 0.5F, 1);
    double* expected = rowTimes(probe, chain.x, n);
    for (int product = 0; product < chain.products; product++) {
        double* const old = expected;
        expected = rowTimes(old, chain.a, n);
        free(old);
    }

    const double seconds = solve(&chain);

    if (options.corrupt)
        chain.x[n * n / 2] += 1;
    const double* got = rowTimes(probe, chain.x, n);
    double error = 0;
    double largest = 0;
    for (int j = 0; j < n; j++) {
        error = worse(error, got[j] - expected[j]);
        largest = worse(largest, expected[j]);
    }
    return report(3 * sizeof(float) * n * n, seconds, error / largest, 2e-5 * sqrt(chain.products));
}
