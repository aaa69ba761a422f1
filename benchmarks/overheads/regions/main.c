/// Inflows are whole numbers, so every level is known exactly from the step at which its tank was last emptied.
#include "regions.h"

#include <stdio.h>
#include <stdlib.h>

static const Program kProgram = {.name = "regions",
                                 .nCounts = "iterations of each region",
                                 .stepsCount = "regions",
                                 .largestN = 1 << 30,
                                 .tiny = {2000, 100},
                                 .small = {520000, 6000},
                                 .medium = {520000, 60000},
                                 .large = {520000, 500000}};

static double largestError(const TankFarm* farm) {
    int* fillingSince = allocateZeroed(farm->tanks, sizeof(int));
    for (int step = 0; step < farm->steps; step++)
        fillingSince[farm->emptied[step]] = step + 1;
    double error = 0;
    for (int i = 0; i < farm->tanks; i++)
        error = worse(error, farm->level[i] - farm->inflow[i] * (farm->steps - fillingSince[i]));
    free(fillingSince);
    return error;
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    Random random = {options.seed};
    TankFarm farm = {.tanks = options.n,
                     .steps = options.steps,
                     .inflow = allocate(options.n, sizeof(double)),
                     .level = allocateZeroed(options.n, sizeof(double)),
                     .emptied = allocate(options.steps, sizeof(int))};
    for (int i = 0; i < farm.tanks; i++)
        farm.inflow[i] = 1 + randomBelow(&random, 100);
    for (int step = 0; step < farm.steps; step++)
        farm.emptied[step] = randomBelow(&random, farm.tanks);

    const double seconds = solve(&farm);

    printf("each region: %.2f us\n", 1e6 * seconds / farm.steps);
    if (options.corrupt)
        farm.level[farm.tanks / 2] += 1;
    return report(2 * sizeof(double) * farm.tanks, seconds, largestError(&farm), 0);
}
