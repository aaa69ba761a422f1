/// One thread for each element.
#include "../../../common/cuda_support.cuh"

extern "C" {
#include "../triad.h"
}

constexpr int kThreads = 256;

static __global__ void addScaled(int n, double* __restrict__ a, const double* __restrict__ b, double scalar,
                                 const double* __restrict__ c) {
    const int i = blockIdx.x * kThreads + threadIdx.x;
    if (i < n)
        a[i] = b[i] + scalar * c[i];
}

double solve(Triad* triad) {
    const int n = triad->n;
    DeviceArray<double> a(n);
    DeviceArray<double> b(triad->b, n);
    const DeviceArray<double> c(triad->c, n);

    const double start = finishedSeconds();
    double halfway = start;
    for (int step = 0; step < triad->steps; step++) {
        if (step == triad->steps / 2)
            halfway = finishedSeconds();
        launch(addScaled, blocksFor(n, kThreads), kThreads, n, a.data(), b.data(), triad->scalar, c.data());
        a.swap(b);
    }
    const double end = finishedSeconds();

    triad->lateSeconds = end - halfway;
    b.download(triad->b);
    return end - start;
}
