/// The source is a product of waves, so every cell and every step's residual has a closed form.
#include "../../common/waves.h"
#include "jacobi.h"

#include <stdio.h>

static const Program kProgram = {.name = "jacobi",
                                 .nCounts = "points along a side",
                                 .stepsCount = "iterations",
                                 .largestN = 40000,
                                 .tiny = {130, 20},
                                 .small = {1000, 900},
                                 .medium = {2000, 2000},
                                 .large = {4000, 3700}};

static double largestError(const Poisson* problem, Wave down, Wave across) {
    const int n = problem->n;
    const double factor = 1 + 0.25 * (down.curvature + across.curvature);
    const double amplitude = 0.25 * geometricSum(factor, problem->steps);
    double error = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            error = worse(error, problem->u[i * n + j] - amplitude * down.at[i] * across.at[j]);
    error /= amplitude;

    const double firstResidual = 0.25 * (n - 1) / 2;
    for (int step = 0; step < problem->steps; step++)
        error = worse(error, problem->residuals[step] / firstResidual - fabs(pow(factor, step)));
    return error;
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    const int n = options.n;
    const size_t cells = (size_t)n * n;
    Random random = {options.seed};
    const Wave down = pinnedWave(n, lastingHalfPeriods(&random, n, options.steps));
    const Wave across = pinnedWave(n, lastingHalfPeriods(&random, n, options.steps));
    Poisson problem = {.n = n,
                       .steps = options.steps,
                       .source = allocate(cells, sizeof(double)),
                       .u = allocateZeroed(cells, sizeof(double)),
                       .next = allocateZeroed(cells, sizeof(double)),
                       .residuals = allocateZeroed(options.steps, sizeof(double))};
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            problem.source[i * n + j] = down.at[i] * across.at[j];

    const double seconds = solve(&problem);

    printf("residual: %.6e\n", problem.residuals[options.steps - 1]);
    if (options.corrupt)
        problem.u[cells / 2] += 1;
    return report(3 * cells * sizeof(double), seconds, largestError(&problem, down, across), 1e-8);
}
