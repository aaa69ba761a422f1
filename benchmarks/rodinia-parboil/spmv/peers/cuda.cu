/// A few neighbouring threads share each row, so that they read its entries together.
#include "../../../common/cuda_support.cuh"

extern "C" {
#include "../spmv.h"
}

constexpr int kThreads = 256;
constexpr int kLanes = 4;

static __global__ void multiplyAdd(int rows, const int* __restrict__ rowStart, const int* __restrict__ columns,
                                   const float* __restrict__ values, const float* __restrict__ b,
                                   const float* __restrict__ x, float* __restrict__ y) {
    const int row = (blockIdx.x * kThreads + threadIdx.x) / kLanes;
    const int lane = threadIdx.x % kLanes;
    float sum = 0;
    if (row < rows)
        for (int k = rowStart[row] + lane; k < rowStart[row + 1]; k += kLanes)
            sum += values[k] * x[columns[k]];
    sum = groupSum(sum, kLanes);
    if (row < rows && lane == 0)
        y[row] = b[row] + sum;
}

double solve(Iteration* iteration) {
    const int rows = iteration->rows;
    const DeviceArray<int> rowStart(iteration->rowStart, rows + 1);
    const DeviceArray<int> columns(iteration->columns, iteration->rowStart[rows]);
    const DeviceArray<float> values(iteration->values, iteration->rowStart[rows]);
    const DeviceArray<float> b(iteration->b, rows);
    DeviceArray<float> x(iteration->x, rows);
    DeviceArray<float> y(rows);

    const double start = finishedSeconds();
    for (int step = 0; step < iteration->steps; step++) {
        launch(multiplyAdd, blocksFor(rows, kThreads / kLanes), kThreads, rows, rowStart.data(), columns.data(),
               values.data(), b.data(), x.data(), y.data());
        x.swap(y);
    }
    const double seconds = finishedSeconds() - start;

    x.download(iteration->x);
    return seconds;
}
