#include "lud.h"

/// Factors the diagonal block at `d` and returns the logarithm of its determinant.
static double factorDiagonal(float* d, int n) {
    double logDeterminant = 0;
    for (int k = 0; k < kBlock; k++) {
        logDeterminant += log((double)d[k * n + k]);
        for (int i = k + 1; i < kBlock; i++) {
            d[i * n + k] /= d[k * n + k];
            for (int j = k + 1; j < kBlock; j++)
                d[i * n + j] -= d[i * n + k] * d[k * n + j];
        }
    }
    return logDeterminant;
}

static void solveRight(const float* d, float* block, int n) {
    for (int i = 1; i < kBlock; i++)
        for (int k = 0; k < i; k++)
            for (int j = 0; j < kBlock; j++)
                block[i * n + j] -= d[i * n + k] * block[k * n + j];
}

static void solveBelow(const float* d, float* block, int n) {
    for (int i = 0; i < kBlock; i++) {
        for (int k = 0; k < kBlock; k++) {
            const float factor = block[i * n + k] /= d[k * n + k];
            for (int j = k + 1; j < kBlock; j++)
                block[i * n + j] -= factor * d[k * n + j];
        }
    }
}

static double factor(float* a, int n) {
    double logDeterminant = 0;
    for (int corner = 0; corner < n; corner += kBlock) {
        float* diagonal = &a[corner * n + corner];
        logDeterminant += factorDiagonal(diagonal, n);

#pragma omp parallel for
        for (int at = corner + kBlock; at < n; at += kBlock) {
            solveRight(diagonal, &a[corner * n + at], n);
            solveBelow(diagonal, &a[at * n + corner], n);
        }

#pragma omp parallel for collapse(2)
        for (int top = corner + kBlock; top < n; top += kBlock) {
            for (int left = corner + kBlock; left < n; left += kBlock) {
                for (int i = top; i < top + kBlock; i++) {
                    float sum[kBlock] = {0};
                    for (int k = corner; k < corner + kBlock; k++) {
#pragma omp simd
                        for (int j = 0; j < kBlock; j++)
                            sum[j] += a[i * n + k] * a[k * n + left + j];
                    }
                    for (int j = 0; j < kBlock; j++)
                        a[i * n + left + j] -= sum[j];
                }
            }
        }
    }
    return logDeterminant;
}

double solve(Scan* scan) {
    const int n = scan->n;
    const double start = wallSeconds();
    for (int s = 0; s < scan->shiftCount; s++) {
#pragma omp parallel for
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++)
                scan->factors[i * n + j] = scan->matrix[i * n + j];
            scan->factors[i * n + i] += scan->shifts[s];
        }
        scan->logDeterminants[s] = factor(scan->factors, n);
    }
    return wallSeconds() - start;
}
