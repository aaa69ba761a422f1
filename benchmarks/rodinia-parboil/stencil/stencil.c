#include "stencil.h"

#include <stdlib.h>

#define AT(x, y, z) ((x) + nx * ((y) + ny * (z)))

static void relax(int nx, int ny, int nz, float centre, float neighbour, const float* in, float* out) {
#pragma omp parallel for
    for (int z = 1; z < nz - 1; z++)
        for (int y = 1; y < ny - 1; y++)
            for (int x = 1; x < nx - 1; x++)
                out[AT(x, y, z)] = centre * in[AT(x, y, z)] +
                                   neighbour * (in[AT(x - 1, y, z)] + in[AT(x + 1, y, z)] + in[AT(x, y - 1, z)] +
                                                in[AT(x, y + 1, z)] + in[AT(x, y, z - 1)] + in[AT(x, y, z + 1)]);
}

double solve(Grid* grid) {
    const int count = grid->nx * grid->ny * grid->nz;
    float* buffers[2] = {grid->cells, allocate(count, sizeof(float))};

    const double start = wallSeconds();
#pragma omp parallel for
    for (int i = 0; i < count; i++)
        buffers[1][i] = buffers[0][i];
    for (int step = 0; step < grid->steps; step++)
        relax(grid->nx, grid->ny, grid->nz, grid->centreWeight, grid->neighbourWeight, buffers[step % 2],
              buffers[1 - step % 2]);
    const double seconds = wallSeconds() - start;

    grid->cells = buffers[grid->steps % 2];
    free(buffers[1 - grid->steps % 2]);
    return seconds;
}
