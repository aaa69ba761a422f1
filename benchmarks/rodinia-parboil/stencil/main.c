/// The grid starts as a constant plus a product of waves, so every cell of the result has a closed form.
#include "../../common/waves.h"
#include "stencil.h"

static const Program kProgram = {.name = "stencil",
                                 .nCounts = "cells along x and y; z has a quarter as many, plus its two faces",
                                 .stepsCount = "time steps",
                                 .largestN = 2000,
                                 .tiny = {45, 9},
                                 .small = {128, 2200},
                                 .medium = {256, 4000},
                                 .large = {512, 5000}};

static const double kBackground = 1;

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    Random random = {options.seed};
    Grid grid = {.nx = options.n,
                 .ny = options.n,
                 .nz = (options.n + 3) / 4 + 2,
                 .steps = options.steps,
                 .centreWeight = 0.25F,
                 .neighbourWeight = 0.125F};
    const size_t count = (size_t)grid.nx * grid.ny * grid.nz;
    const Wave alongX = pinnedWave(grid.nx, lastingHalfPeriods(&random, grid.nx, grid.steps));
    const Wave alongY = pinnedWave(grid.ny, lastingHalfPeriods(&random, grid.ny, grid.steps));
    const Wave alongZ = pinnedWave(grid.nz, lastingHalfPeriods(&random, grid.nz, grid.steps));
    float* cell = grid.cells = allocate(count, sizeof(float));
    for (int z = 0; z < grid.nz; z++)
        for (int y = 0; y < grid.ny; y++)
            for (int x = 0; x < grid.nx; x++)
                *cell++ = (float)(kBackground + alongZ.at[z] * alongY.at[y] * alongX.at[x]);

    const double seconds = solve(&grid);

    if (options.corrupt)
        grid.cells[count / 2] += 0.01F;
    const double curvature = alongX.curvature + alongY.curvature + alongZ.curvature;
    const double amplitude = pow(1 + grid.neighbourWeight * curvature, grid.steps);
    double error = 0;
    cell = grid.cells;
    for (int z = 0; z < grid.nz; z++)
        for (int y = 0; y < grid.ny; y++)
            for (int x = 0; x < grid.nx; x++)
                error = worse(error, *cell++ - (kBackground + amplitude * alongZ.at[z] * alongY.at[y] * alongX.at[x]));
    return report(2 * count * sizeof(float), seconds, error, 1e-5 + 1e-7 * grid.steps);
}
