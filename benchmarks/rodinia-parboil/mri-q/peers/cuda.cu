/// A thread for each voxel; the samples pass through shared memory. sincosf is the accurate one, as on the CPU.
#include "../../../common/cuda_support.cuh"

extern "C" {
#include "../mri_q.h"
}

#include <vector>

constexpr int kThreads = 256;

/// Each sample is kx, ky, kz and the magnitude. `sampleCount` is a multiple of kThreads.
static __global__ void computeQ(int sampleCount, const float4* __restrict__ samples, int voxelCount,
                                const float* __restrict__ xs, const float* __restrict__ ys,
                                const float* __restrict__ zs, float* __restrict__ qReal,
                                float* __restrict__ qImaginary) {
    __shared__ float4 tile[kThreads];
    const int v = min(static_cast<int>(blockIdx.x * kThreads + threadIdx.x), voxelCount - 1);
    const float x = kTwoPi * xs[v];
    const float y = kTwoPi * ys[v];
    const float z = kTwoPi * zs[v];
    float real = 0;
    float imaginary = 0;
    for (int first = 0; first < sampleCount; first += kThreads) {
        tile[threadIdx.x] = samples[first + threadIdx.x];
        __syncthreads();
#pragma unroll 4
        for (int k = 0; k < kThreads; k++) {
            const float4 sample = tile[k];
            float sine;
            float cosine;
            sincosf(sample.x * x + sample.y * y + sample.z * z, &sine, &cosine);
            real += sample.w * cosine;
            imaginary += sample.w * sine;
        }
        __syncthreads();
    }
    qReal[v] = real;
    qImaginary[v] = imaginary;
}

double solve(Scanner* scanner) {
    const Scanner& s = *scanner;
    std::vector<float4> packed(roundUp(s.sampleCount, kThreads));
    for (int k = 0; k < s.sampleCount; k++)
        packed[k] = {s.kx[k], s.ky[k], s.kz[k], s.phiReal[k] * s.phiReal[k] + s.phiImaginary[k] * s.phiImaginary[k]};
    const DeviceArray<float4> samples(packed.data(), packed.size());
    const DeviceArray<float> x(s.x, s.voxelCount);
    const DeviceArray<float> y(s.y, s.voxelCount);
    const DeviceArray<float> z(s.z, s.voxelCount);
    DeviceArray<float> qReal(s.voxelCount);
    DeviceArray<float> qImaginary(s.voxelCount);

    const double start = finishedSeconds();
    launch(computeQ, blocksFor(s.voxelCount, kThreads), kThreads, static_cast<int>(packed.size()), samples.data(),
           s.voxelCount, x.data(), y.data(), z.data(), qReal.data(), qImaginary.data());
    const double seconds = finishedSeconds() - start;

    qReal.download(s.qReal);
    qImaginary.download(s.qImaginary);
    return seconds;
}
