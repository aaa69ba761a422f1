#include "../../../common/target_support.h"
#include "../sgemm.h"

static void multiply(int n, const float* a, const float* b, float* c) {
#pragma omp target teams distribute parallel for simd collapse(2)
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
    }
}

double solve(Chain* chain) {
    requireDevice();
    const int elements = chain->n * chain->n;
    const float* a = chain->a;
    float* x = chain->x;
    float* next = allocate(elements, sizeof(float));
    double seconds = 0;

#pragma omp target data map(to : a[0 : elements], x[0 : elements]) map(alloc : next[0 : elements])
    {
        const double start = wallSeconds();
        for (int product = 0; product < chain->products; product++) {
            multiply(chain->n, x, a, next);
            float* const old = x;
            x = next;
            next = old;
        }
        seconds = wallSeconds() - start;
#pragma omp target update from(x[0 : elements])
    }

    chain->x = x;
    free(next);
    return seconds;
}
