#include "../../../common/target_support.h"
#include "../lud.h"

/// Fetches the diagonal block at `d` and factors it on the host, which is faster at so small a job than one warp.
/// Returns the logarithm of its determinant.
static double factorDiagonal(const float* d, int n, float* block) {
#pragma omp target teams distribute parallel for simd map(from : block[0 : kBlock * kBlock])
    for (int at = 0; at < kBlock * kBlock; at++)
        block[at] = d[at / kBlock * n + at % kBlock];

    double logDeterminant = 0;
    for (int k = 0; k < kBlock; k++) {
        logDeterminant += log((double)block[k * kBlock + k]);
        for (int i = k + 1; i < kBlock; i++) {
            block[i * kBlock + k] /= block[k * kBlock + k];
            for (int j = k + 1; j < kBlock; j++)
                block[i * kBlock + j] -= block[i * kBlock + k] * block[k * kBlock + j];
        }
    }
    return logDeterminant;
}

/// Stores the factored block, and solves for each column to the right of it and each row below it.
static void solvePerimeter(float* d, int n, int size, const float* block) {
#pragma omp target teams distribute parallel for simd map(to : block[0 : kBlock * kBlock])
    for (int at = 0; at < size; at++) {
        for (int i = 0; i < kBlock; i++) {
            if (at < kBlock) {
                d[i * n + at] = block[i * kBlock + at];
            } else {
                float right = d[i * n + at];
                float below = d[at * n + i];
                for (int k = 0; k < i; k++) {
                    right -= block[i * kBlock + k] * d[k * n + at];
                    below -= d[at * n + k] * block[k * kBlock + i];
                }
                d[i * n + at] = right;
                d[at * n + i] = below / block[i * kBlock + i];
            }
        }
    }
}

static void updateInterior(float* d, int n, int size) {
#pragma omp target teams distribute parallel for simd collapse(2)
    for (int i = kBlock; i < size; i++) {
        for (int j = kBlock; j < size; j++) {
            float sum = 0;
            for (int k = 0; k < kBlock; k++)
                sum += d[i * n + k] * d[k * n + j];
            d[i * n + j] -= sum;
        }
    }
}

double solve(Scan* scan) {
    requireDevice();
    const int n = scan->n;
    const float* matrix = scan->matrix;
    float* a = scan->factors;
    double seconds = 0;

#pragma omp target data map(to : matrix[0 : n * n]) map(from : a[0 : n * n])
    {
        const double start = wallSeconds();
        for (int s = 0; s < scan->shiftCount; s++) {
            const float shift = scan->shifts[s];
#pragma omp target teams distribute parallel for simd collapse(2)
            for (int i = 0; i < n; i++)
                for (int j = 0; j < n; j++)
                    a[i * n + j] = matrix[i * n + j] + (i == j ? shift : 0);
            for (int corner = 0; corner < n; corner += kBlock) {
                float* diagonal = &a[corner * n + corner];
                float block[kBlock * kBlock];
                scan->logDeterminants[s] += factorDiagonal(diagonal, n, block);
                solvePerimeter(diagonal, n, n - corner, block);
                updateInterior(diagonal, n, n - corner);
            }
        }
        seconds = wallSeconds() - start;
    }
    return seconds;
}
