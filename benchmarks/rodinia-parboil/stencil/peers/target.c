#include "../../../common/target_support.h"
#include "../stencil.h"

static void relax(int nx, int ny, int nz, float centre, float neighbour, const float* in, float* out) {
    const int plane = nx * ny;
#pragma omp target teams distribute parallel for collapse(2)
    for (int z = 1; z < nz - 1; z++) {
        for (int y = 1; y < ny - 1; y++) {
            const int row = z * plane + y * nx;
#pragma omp simd
            for (int at = row + 1; at < row + nx - 1; at++)
                out[at] = centre * in[at] + neighbour * (in[at - 1] + in[at + 1] + in[at - nx] + in[at + nx] +
                                                         in[at - plane] + in[at + plane]);
        }
    }
}

double solve(Grid* grid) {
    requireDevice();
    const int count = grid->nx * grid->ny * grid->nz;
    float* in = grid->cells;
    float* out = allocate(count, sizeof(float));
    double seconds = 0;

#pragma omp target data map(to : in[0 : count]) map(alloc : out[0 : count])
    {
        const double start = wallSeconds();
#pragma omp target teams distribute parallel for simd
        for (int i = 0; i < count; i++)
            out[i] = in[i];
        for (int step = 0; step < grid->steps; step++) {
            relax(grid->nx, grid->ny, grid->nz, grid->centreWeight, grid->neighbourWeight, in, out);
            float* const old = in;
            in = out;
            out = old;
        }
        seconds = wallSeconds() - start;
#pragma omp target update from(in[0 : count])
    }

    grid->cells = in;
    free(out);
    return seconds;
}
