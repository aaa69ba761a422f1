#include "sgemm.h"

#include <stdlib.h>

static void multiply(int n, float a[restrict n][n], float b[restrict n][n], float c[restrict n][n]) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            c[i][j] = 0;
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i][j] += a[i][k] * b[k][j];
    }
}

double solve(Chain* chain) {
    const int n = chain->n;
    float* next = allocate((size_t)n * n, sizeof(float));

    const double start = wallSeconds();
    for (int product = 0; product < chain->products; product++) {
        multiply(n, (float(*)[n])chain->x, (float(*)[n])chain->a, (float(*)[n])next);
        float* const old = chain->x;
        chain->x = next;
        next = old;
    }
    const double seconds = wallSeconds() - start;

    free(next);
    return seconds;
}
