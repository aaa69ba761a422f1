#include "srad.h"

#include <stdlib.h>

static int rows, columns;
static int *rowAbove, *rowBelow, *columnLeft, *columnRight;
static float *north, *south, *west, *east, *coefficient;

static float measureSpeckle(const float* pixels) {
    const int count = rows * columns;
    double sum = 0;
    double squares = 0;
#pragma omp parallel for simd reduction(+ : sum, squares)
    for (int k = 0; k < count; k++) {
        sum += pixels[k];
        squares += (double)pixels[k] * pixels[k];
    }
    const double mean = sum / count;
    return (float)((squares / count - mean * mean) / (mean * mean));
}

static void findCoefficients(const float* pixels, float speckle) {
#pragma omp for
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < columns; j++) {
            const int k = i * columns + j;
            const float here = pixels[k];
            const float n = north[k] = pixels[rowAbove[i] * columns + j] - here;
            const float s = south[k] = pixels[rowBelow[i] * columns + j] - here;
            const float w = west[k] = pixels[i * columns + columnLeft[j]] - here;
            const float e = east[k] = pixels[i * columns + columnRight[j]] - here;
            const float gradient = (n * n + s * s + w * w + e * e) / (here * here);
            const float laplacian = (n + s + w + e) / here;
            const float scale = 1 + 0.25F * laplacian;
            const float local = (0.5F * gradient - 0.0625F * laplacian * laplacian) / (scale * scale);
            const float c = 1 / (1 + (local - speckle) / (speckle * (1 + speckle)));
            coefficient[k] = c > 1 ? 1 : c;
        }
    }
}

static void diffuse(float* pixels, float lambda) {
#pragma omp for
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < columns; j++) {
            const int k = i * columns + j;
            const float flow = coefficient[k] * (north[k] + west[k]) +
                               coefficient[rowBelow[i] * columns + j] * south[k] +
                               coefficient[i * columns + columnRight[j]] * east[k];
            pixels[k] += 0.25F * lambda * flow;
        }
    }
}

static int* shiftedIndices(int count, int shift) {
    int* indices = allocate(count, sizeof(int));
    for (int i = 0; i < count; i++)
        indices[i] = (i + shift + count) % count;
    return indices;
}

double solve(Image* image) {
    rows = image->rows;
    columns = image->columns;
    rowAbove = shiftedIndices(rows, -1);
    rowBelow = shiftedIndices(rows, 1);
    columnLeft = shiftedIndices(columns, -1);
    columnRight = shiftedIndices(columns, 1);
    const size_t count = (size_t)rows * columns;
    north = allocate(count, sizeof(float));
    south = allocate(count, sizeof(float));
    west = allocate(count, sizeof(float));
    east = allocate(count, sizeof(float));
    coefficient = allocate(count, sizeof(float));

    const double start = wallSeconds();
    for (int iteration = 0; iteration < image->iterations; iteration++) {
        const float speckle = measureSpeckle(image->pixels);
#pragma omp parallel
        {
            findCoefficients(image->pixels, speckle);
            diffuse(image->pixels, image->lambda);
        }
    }
    const double seconds = wallSeconds() - start;

    void* const scratch[] = {rowAbove, rowBelow, columnLeft, columnRight, north, south, west, east, coefficient};
    for (size_t i = 0; i < sizeof scratch / sizeof scratch[0]; i++)
        free(scratch[i]);
    return seconds;
}
