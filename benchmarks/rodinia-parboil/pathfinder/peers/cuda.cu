/// One kernel for each query. A block descends all rows in shared memory, and recomputes kRows columns of its
/// neighbours on either side instead of waiting for them.
#include "../../../common/cuda_support.cuh"

extern "C" {
#include "../pathfinder.h"
}

constexpr int kThreads = 512;
constexpr int kOwned = kThreads - 2 * kRows;
constexpr int kImpassable = 1 << 28;

static __global__ void descend(int columns, const unsigned char* __restrict__ wall, Tolls tolls,
                               unsigned* __restrict__ totals) {
    __shared__ int costs[2][kThreads];
    const int t = threadIdx.x;
    const int c = static_cast<int>(blockIdx.x) * kOwned + t - kRows;
    const bool onWall = c >= 0 && c < columns;
    int cells[kRows];
#pragma unroll
    for (int r = 0; r < kRows; r++)
        cells[r] = onWall ? wall[static_cast<size_t>(r) * columns + c] : 0;

    int cost = cells[0];
#pragma unroll
    for (int r = 1; r < kRows; r++) {
        int* above = costs[r % 2];
        above[t] = onWall ? cost : kImpassable;
        __syncthreads();
        const int diagonal =
            min(above[max(t - 1, 0)] + tolls.fromLeft, above[min(t + 1, kThreads - 1)] + tolls.fromRight);
        cost = cells[r] + min(cost, diagonal);
    }
    if (onWall && t >= kRows && t < kRows + kOwned)
        totals[c] += cost;
}

double solve(Course* course) {
    const int columns = course->columns;
    const DeviceArray<unsigned char> wall(course->wall, static_cast<size_t>(kRows) * columns);
    DeviceArray<unsigned> totals(columns);

    const double start = finishedSeconds();
    for (int query = 0; query < course->queries; query++)
        launch(descend, blocksFor(columns, kOwned), kThreads, columns, wall.data(), course->tolls[query],
               totals.data());
    const double seconds = finishedSeconds() - start;

    totals.download(course->totals);
    return seconds;
}
