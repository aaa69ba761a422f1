// The variant that damp.c declares.

static __global__ void dampKernel(long n, double rate, double* x) {
    const long i = blockIdx.x * static_cast<long>(blockDim.x) + threadIdx.x;
    if (i < n)
        x[i] *= exp(-rate * x[i] * x[i]);
}

extern "C" void dampWithCuda(long n, double rate, double* x, void* stream) {
    constexpr int kThreads = 256;
    dampKernel<<<(n + kThreads - 1) / kThreads, kThreads, 0, static_cast<cudaStream_t>(stream)>>>(n, rate, x);
}
