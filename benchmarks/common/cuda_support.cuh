/// What the CUDA versions share: checked calls, arrays on the device, a clock that waits for it, and reductions.
#pragma once

#include "harness.h"

#include <cstdio>
#include <cstdlib>
#include <utility>

constexpr int kWarp = 32;
constexpr unsigned kAllLanes = 0xffffffffU;

inline void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
        std::exit(2);
    }
}

template <typename T>
class DeviceArray {
public:
    /// Filled with zeros.
    explicit DeviceArray(size_t count) : count_(count) {
        check(cudaMalloc(&data_, count * sizeof(T)));
        clear();
    }
    DeviceArray(const T* host, size_t count) : count_(count) {
        check(cudaMalloc(&data_, count * sizeof(T)));
        upload(host, 0, count);
    }
    DeviceArray(const DeviceArray&) = delete;
    DeviceArray& operator=(const DeviceArray&) = delete;
    ~DeviceArray() { check(cudaFree(data_)); }

    T* data() const { return data_; }
    void clear() { check(cudaMemsetAsync(data_, 0, count_ * sizeof(T))); }
    void upload(const T* host, size_t first, size_t count) {
        check(cudaMemcpy(data_ + first, host, count * sizeof(T), cudaMemcpyHostToDevice));
    }
    void download(T* host, size_t first, size_t count) const {
        check(cudaMemcpy(host, data_ + first, count * sizeof(T), cudaMemcpyDeviceToHost));
    }
    void download(T* host) const { download(host, 0, count_); }
    void swap(DeviceArray& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(count_, other.count_);
    }

private:
    T* data_ = nullptr;
    size_t count_;
};

template <typename... Parameters, typename... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, Arguments... arguments) {
    kernel<<<grid, block>>>(arguments...);
    check(cudaGetLastError());
}

inline unsigned blocksFor(int items, int perBlock) {
    return (items + perBlock - 1) / perBlock;
}

/// The time once everything launched so far has finished.
inline double finishedSeconds() {
    check(cudaDeviceSynchronize());
    return wallSeconds();
}

/// The sum over each group of `lanes` neighbouring threads, in the group's first thread.
template <typename T>
__device__ T groupSum(T value, int lanes = kWarp) {
    for (int distance = lanes / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(kAllLanes, value, distance);
    return value;
}

/// The sum over a one-dimensional block of whole warps, in thread 0.
template <typename T>
__device__ T blockSum(T value) {
    __shared__ T ofWarp[kWarp];
    value = groupSum(value);
    __syncthreads(); // An earlier call may still be reading.
    if (threadIdx.x % kWarp == 0)
        ofWarp[threadIdx.x / kWarp] = value;
    __syncthreads();
    return groupSum(threadIdx.x < blockDim.x / kWarp ? ofWarp[threadIdx.x] : T{0});
}
