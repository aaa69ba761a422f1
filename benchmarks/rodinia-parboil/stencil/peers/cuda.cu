/// Each thread marches a short way along z with that axis in registers; the cache serves the neighbours in x and y.
#include "../../../common/cuda_support.cuh"

extern "C" {
#include "../stencil.h"
}

constexpr int kAlongX = 64;
constexpr int kAlongY = 4;
constexpr int kAlongZ = 8;

static __global__ void relax(int nx, int ny, int nz, float centre, float neighbour, const float* __restrict__ in,
                             float* __restrict__ out) {
    const int x = blockIdx.x * kAlongX + threadIdx.x;
    const int y = blockIdx.y * kAlongY + threadIdx.y;
    const int firstZ = blockIdx.z * kAlongZ + 1;
    if (x < 1 || x >= nx - 1 || y < 1 || y >= ny - 1)
        return;
    const int plane = nx * ny;
    float line[kAlongZ + 2];
#pragma unroll
    for (int i = 0; i < kAlongZ + 2; i++)
        line[i] = in[x + nx * y + plane * min(firstZ + i - 1, nz - 1)];
#pragma unroll
    for (int i = 0; i < kAlongZ; i++) {
        const int at = x + nx * y + plane * min(firstZ + i, nz - 2);
        const float around = in[at - 1] + in[at + 1] + in[at - nx] + in[at + nx] + line[i] + line[i + 2];
        if (firstZ + i < nz - 1)
            out[at] = centre * line[i + 1] + neighbour * around;
    }
}

double solve(Grid* grid) {
    const size_t count = static_cast<size_t>(grid->nx) * grid->ny * grid->nz;
    DeviceArray<float> in(grid->cells, count);
    DeviceArray<float> out(count);
    check(cudaMemcpy(out.data(), in.data(), count * sizeof(float), cudaMemcpyDeviceToDevice));
    const dim3 blocks(blocksFor(grid->nx, kAlongX), blocksFor(grid->ny, kAlongY), blocksFor(grid->nz - 2, kAlongZ));

    const double start = finishedSeconds();
    for (int step = 0; step < grid->steps; step++) {
        launch(relax, blocks, dim3(kAlongX, kAlongY), grid->nx, grid->ny, grid->nz, grid->centreWeight,
               grid->neighbourWeight, in.data(), out.data());
        in.swap(out);
    }
    const double seconds = finishedSeconds() - start;

    in.download(grid->cells);
    return seconds;
}
