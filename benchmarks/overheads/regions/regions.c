#include "regions.h"

double solve(TankFarm* farm) {
    const int tanks = farm->tanks;
    const double* inflow = farm->inflow;
    double* level = farm->level;

    const double start = wallSeconds();
    for (int step = 0; step < farm->steps; step++) {
#pragma omp parallel for
        for (int i = 0; i < tanks; i++)
            level[i] += inflow[i];
        level[farm->emptied[step]] = 0;
    }
    return wallSeconds() - start;
}
