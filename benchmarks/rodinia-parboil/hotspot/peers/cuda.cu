/// Each thread walks down a short strip of one column and keeps the cells above and below in registers.
#include "../../../common/cuda_support.cuh"

extern "C" {
#include "../hotspot.h"
}

constexpr int kThreads = 128;
constexpr int kStrip = 4;

static __global__ void advance(int n, Material m, const float* __restrict__ power, const float* __restrict__ now,
                               float* __restrict__ next) {
    const int c = blockIdx.x * kThreads + threadIdx.x;
    const int top = blockIdx.y * kStrip;
    if (c >= n)
        return;
    float column[kStrip + 2];
    float source[kStrip];
#pragma unroll
    for (int i = 0; i < kStrip + 2; i++)
        column[i] = now[min(max(top + i - 1, 0), n - 1) * n + c];
#pragma unroll
    for (int i = 0; i < kStrip; i++)
        source[i] = power[min(top + i, n - 1) * n + c];
#pragma unroll
    for (int i = 0; i < kStrip; i++) {
        const int row = min(top + i, n - 1) * n;
        const float here = column[i + 1];
        const float sides = now[row + max(c - 1, 0)] + now[row + min(c + 1, n - 1)];
        const float gain = source[i] + m.across * (sides - 2 * here) + m.down * (column[i] + column[i + 2] - 2 * here) +
                           m.toAir * (m.airTemperature - here);
        if (top + i < n)
            next[row + c] = here + gain;
    }
}

double solve(Chip* chip) {
    const int n = chip->n;
    const size_t cells = static_cast<size_t>(n) * n;
    const DeviceArray<float> power(chip->power, cells);
    DeviceArray<float> now(chip->temperature, cells);
    DeviceArray<float> next(cells);
    const dim3 grid(blocksFor(n, kThreads), blocksFor(n, kStrip));

    const double start = finishedSeconds();
    for (int step = 0; step < chip->steps; step++) {
        launch(advance, grid, kThreads, n, chip->material, power.data(), now.data(), next.data());
        now.swap(next);
    }
    const double seconds = finishedSeconds() - start;

    now.download(chip->temperature);
    return seconds;
}
