#include "spmv.h"

#include <stdlib.h>

static void multiplyAdd(int rows, const int* restrict rowStart, const int* restrict columns,
                        const float* restrict values, const float* restrict b, const float* restrict x,
                        float* restrict y) {
#pragma omp parallel for default(none) shared(rows, rowStart, columns, values, b, x, y) schedule(dynamic, 1024)
    for (int row = 0; row < rows; row++) {
        float sum = 0;
        for (int k = rowStart[row]; k < rowStart[row + 1]; k++)
            sum += values[k] * x[columns[k]];
        y[row] = b[row] + sum;
    }
}

double solve(Iteration* iteration) {
    float* x = iteration->x;
    float* y = allocate(iteration->rows, sizeof(float));

    const double start = wallSeconds();
    for (int step = 0; step < iteration->steps; step++) {
        multiplyAdd(iteration->rows, iteration->rowStart, iteration->columns, iteration->values, iteration->b, x, y);
        float* const old = x;
        x = y;
        y = old;
    }
    const double seconds = wallSeconds() - start;

    iteration->x = x;
    free(y);
    return seconds;
}
