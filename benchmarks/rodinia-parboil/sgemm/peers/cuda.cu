/// A block computes 128 x 128 elements from slices in shared memory, and a thread 8 x 8 of them in registers.
#include "../../../common/cuda_support.cuh"

extern "C" {
#include "../sgemm.h"
}

constexpr int kTile = 128;
constexpr int kSlice = 16;
constexpr int kSide = 16; ///< Of the block's square of threads.
constexpr int kThreads = kSide * kSide;
constexpr int kOwn = kTile / kSide;

/// Where a thread's i-th row or column lies in the tile: two runs of four, so that reads are wide and conflict-free.
static __device__ int placeOf(int thread, int i) {
    return i / 4 * (kTile / 2) + thread * 4 + i % 4;
}

static __device__ void readOwn(const float* slice, int thread, float* values) {
#pragma unroll
    for (int i = 0; i < kOwn; i += 4) {
        const float4 four = *reinterpret_cast<const float4*>(slice + placeOf(thread, i));
        values[i] = four.x;
        values[i + 1] = four.y;
        values[i + 2] = four.z;
        values[i + 3] = four.w;
    }
}

static __global__ void __launch_bounds__(kThreads, 2)
    multiply(int n, const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c) {
    __shared__ __align__(16) float aSlice[kSlice][kTile + 4];
    __shared__ __align__(16) float bSlice[kSlice][kTile];
    const int t = threadIdx.x;
    const int top = blockIdx.y * kTile;
    const int left = blockIdx.x * kTile;
    float sums[kOwn][kOwn] = {};
    for (int first = 0; first < n; first += kSlice) {
#pragma unroll
        for (int pass = 0; pass < kSlice * kTile / kThreads; pass++) {
            const int i = t / kSlice + pass * (kThreads / kSlice);
            const int k = t / kTile + pass * (kThreads / kTile);
            aSlice[t % kSlice][i] = top + i < n && first + t % kSlice < n ? a[(top + i) * n + first + t % kSlice] : 0;
            bSlice[k][t % kTile] = first + k < n && left + t % kTile < n ? b[(first + k) * n + left + t % kTile] : 0;
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < kSlice; k++) {
            float ofA[kOwn];
            float ofB[kOwn];
            readOwn(aSlice[k], t / kSide, ofA);
            readOwn(bSlice[k], t % kSide, ofB);
#pragma unroll
            for (int e = 0; e < kOwn * kOwn; e++)
                sums[e / kOwn][e % kOwn] += ofA[e / kOwn] * ofB[e % kOwn];
        }
        __syncthreads();
    }
#pragma unroll
    for (int e = 0; e < kOwn * kOwn; e++) {
        const int i = top + placeOf(t / kSide, e / kOwn);
        const int j = left + placeOf(t % kSide, e % kOwn);
        if (i < n && j < n)
            c[i * n + j] = sums[e / kOwn][e % kOwn];
    }
}

double solve(Chain* chain) {
    const int n = chain->n;
    const size_t elements = static_cast<size_t>(n) * n;
    const DeviceArray<float> a(chain->a, elements);
    DeviceArray<float> x(chain->x, elements);
    DeviceArray<float> next(elements);
    const dim3 grid(blocksFor(n, kTile), blocksFor(n, kTile));

    const double start = finishedSeconds();
    for (int product = 0; product < chain->products; product++) {
        launch(multiply, grid, kThreads, n, x.data(), a.data(), next.data());
        x.swap(next);
    }
    const double seconds = finishedSeconds() - start;

    x.download(chain->x);
    return seconds;
}
