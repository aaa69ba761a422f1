#include "../../../common/target_support.h"
#include "../spmv.h"

static void multiplyAdd(int rows, const int* rowStart, const int* columns, const float* values, const float* b,
                        const float* x, float* y) {
#pragma omp target teams distribute parallel for simd
    for (int row = 0; row < rows; row++) {
        float sum = 0;
        for (int k = rowStart[row]; k < rowStart[row + 1]; k++)
            sum += values[k] * x[columns[k]];
        y[row] = b[row] + sum;
    }
}

double solve(Iteration* iteration) {
    requireDevice();
    const int rows = iteration->rows;
    const int entries = iteration->rowStart[rows];
    const int *rowStart = iteration->rowStart, *columns = iteration->columns;
    const float *values = iteration->values, *b = iteration->b;
    float* x = iteration->x;
    float* y = allocate(rows, sizeof(float));
    double seconds = 0;

#pragma omp target data map(to : rowStart[0 : rows + 1], columns[0 : entries], values[0 : entries], b[0 : rows],       \
                                x[0 : rows]) map(alloc : y[0 : rows])
    {
        const double start = wallSeconds();
        for (int step = 0; step < iteration->steps; step++) {
            multiplyAdd(rows, rowStart, columns, values, b, x, y);
            float* const old = x;
            x = y;
            y = old;
        }
        seconds = wallSeconds() - start;
#pragma omp target update from(x[0 : rows])
    }

    iteration->x = x;
    free(y);
    return seconds;
}
