/// Three kernels for each block of the diagonal, all working in shared memory. Nothing returns to the host in between.
#include "../../../common/cuda_support.cuh"

extern "C" {
#include "../lud.h"
}

constexpr int kCopyThreads = 256;
constexpr int kPatch = 4; ///< A thread of the update owns kPatch x kPatch elements.
constexpr int kPatches = kBlock / kPatch;

static __global__ void copyShifted(int n, const float* __restrict__ matrix, float shift, float* __restrict__ a) {
    const int i = blockIdx.y;
    const int j = blockIdx.x * kCopyThreads + threadIdx.x;
    if (j < n)
        a[i * n + j] = matrix[i * n + j] + (i == j ? shift : 0);
}

/// One warp, with a row in each thread's registers.
static __global__ void factorDiagonal(int n, float* diagonal, double* logDeterminant) {
    const int i = threadIdx.x;
    float row[kBlock];
#pragma unroll
    for (int j = 0; j < kBlock; j++)
        row[j] = diagonal[i * n + j];
    float ownPivot = 0;
#pragma unroll
    for (int k = 0; k < kBlock; k++) {
        const float pivot = __shfl_sync(kAllLanes, row[k], k);
        if (i == k)
            ownPivot = pivot;
        if (i > k)
            row[k] /= pivot;
        const float factor = i > k ? row[k] : 0;
#pragma unroll
        for (int j = k + 1; j < kBlock; j++)
            row[j] -= factor * __shfl_sync(kAllLanes, row[j], k);
    }
#pragma unroll
    for (int j = 0; j < kBlock; j++)
        diagonal[i * n + j] = row[j];
    const double sum = groupSum(log(static_cast<double>(ownPivot)));
    if (i == 0)
        *logDeterminant += sum;
}

/// One warp for each block to the right of the diagonal (blockIdx.y 0) or below it (1). A block below is handled as its
/// transpose, so that a thread always solves for one column.
static __global__ void solvePerimeter(int n, float* diagonal) {
    __shared__ float triangle[kBlock][kBlock + 1];
    __shared__ float tile[kBlock][kBlock + 1];
    const bool below = blockIdx.y == 1;
    const int t = threadIdx.x;
    float* block = diagonal + (blockIdx.x + 1) * kBlock * (below ? n : 1);
#pragma unroll
    for (int i = 0; i < kBlock; i++) {
        triangle[below ? t : i][below ? i : t] = diagonal[i * n + t];
        tile[below ? t : i][below ? i : t] = block[i * n + t];
    }
    __syncthreads();
    float column[kBlock];
#pragma unroll
    for (int i = 0; i < kBlock; i++) {
        float value = tile[i][t];
#pragma unroll
        for (int k = 0; k < i; k++)
            value -= triangle[i][k] * column[k];
        tile[i][t] = column[i] = below ? value / triangle[i][i] : value;
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kBlock; i++)
        block[i * n + t] = tile[below ? t : i][below ? i : t];
}

static __global__ void updateInterior(int n, float* diagonal) {
    __shared__ float lower[kBlock][kBlock + 1];
    __shared__ float4 upper[kBlock][kPatches];
    const int down = (blockIdx.y + 1) * kBlock * n;
    const int across = (blockIdx.x + 1) * kBlock + threadIdx.x * kPatch;
    float4 own[kPatch];
#pragma unroll
    for (int p = 0; p < kPatch; p++) {
        const int i = threadIdx.y * kPatch + p;
        own[p] = *reinterpret_cast<float4*>(diagonal + down + i * n + across);
        upper[i][threadIdx.x] = *reinterpret_cast<float4*>(diagonal + i * n + across);
#pragma unroll
        for (int q = 0; q < kPatch; q++)
            lower[i][q * kPatches + threadIdx.x] = diagonal[down + i * n + q * kPatches + threadIdx.x];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kBlock; k++) {
        const float4 u = upper[k][threadIdx.x];
#pragma unroll
        for (int p = 0; p < kPatch; p++) {
            const float l = lower[threadIdx.y * kPatch + p][k];
            own[p] = {own[p].x - l * u.x, own[p].y - l * u.y, own[p].z - l * u.z, own[p].w - l * u.w};
        }
    }
#pragma unroll
    for (int p = 0; p < kPatch; p++)
        *reinterpret_cast<float4*>(diagonal + down + (threadIdx.y * kPatch + p) * n + across) = own[p];
}

double solve(Scan* scan) {
    const int n = scan->n;
    const size_t elements = static_cast<size_t>(n) * n;
    const DeviceArray<float> matrix(scan->matrix, elements);
    DeviceArray<float> a(elements);
    DeviceArray<double> logDeterminants(scan->shiftCount);

    const double start = finishedSeconds();
    for (int s = 0; s < scan->shiftCount; s++) {
        launch(copyShifted, dim3(blocksFor(n, kCopyThreads), n), kCopyThreads, n, matrix.data(), scan->shifts[s],
               a.data());
        for (int corner = 0; corner < n; corner += kBlock) {
            float* diagonal = a.data() + corner * n + corner;
            launch(factorDiagonal, 1, kBlock, n, diagonal, logDeterminants.data() + s);
            if (const int remaining = (n - corner) / kBlock - 1; remaining > 0) {
                launch(solvePerimeter, dim3(remaining, 2), kBlock, n, diagonal);
                launch(updateInterior, dim3(remaining, remaining), dim3(kPatches, kPatches), n, diagonal);
            }
        }
    }
    const double seconds = finishedSeconds() - start;

    a.download(scan->factors);
    logDeterminants.download(scan->logDeterminants);
    return seconds;
}
