#include "../../../common/target_support.h"
#include "../srad.h"

/// Rows are summed on the device and added up on the host, because GCC would combine two reductions over a whole
/// kernel with 16-byte atomics, which the device lacks.
static float measureSpeckle(int rows, int columns, const float* pixels) {
    double ofRow[2 * rows];
#pragma omp target teams distribute parallel for map(from : ofRow[0 : 2 * rows])
    for (int i = 0; i < rows; i++) {
        double sum = 0;
        double squares = 0;
#pragma omp simd reduction(+ : sum, squares)
        for (int k = i * columns; k < (i + 1) * columns; k++) {
            sum += pixels[k];
            squares += (double)pixels[k] * pixels[k];
        }
        ofRow[2 * i] = sum;
        ofRow[2 * i + 1] = squares;
    }
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < rows; i++) {
        sum += ofRow[2 * i];
        squares += ofRow[2 * i + 1];
    }
    return (float)(squares * rows * columns / (sum * sum) - 1);
}

static void findCoefficients(int rows, int columns, const float* pixels, float speckle, float* coefficient) {
#pragma omp target teams distribute parallel for simd collapse(2)
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < columns; j++) {
            const int k = i * columns + j;
            const float here = pixels[k];
            const float n = pixels[(i > 0 ? i - 1 : rows - 1) * columns + j] - here;
            const float s = pixels[i < rows - 1 ? k + columns : j] - here;
            const float w = pixels[j > 0 ? k - 1 : k + columns - 1] - here;
            const float e = pixels[j < columns - 1 ? k + 1 : k - j] - here;
            const float rise = 0.25F * (n + s + w + e);
            const float local =
                (0.5F * (n * n + s * s + w * w + e * e) - rise * rise) / ((here + rise) * (here + rise));
            const float c = speckle * (1 + speckle) / (speckle * speckle + local);
            coefficient[k] = c > 1 ? 1 : c;
        }
    }
}

static void diffuse(int rows, int columns, const float* pixels, const float* coefficient, float lambda, float* next) {
#pragma omp target teams distribute parallel for simd collapse(2)
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < columns; j++) {
            const int k = i * columns + j;
            const int above = (i > 0 ? i - 1 : rows - 1) * columns + j;
            const int below = i < rows - 1 ? k + columns : j;
            const int left = j > 0 ? k - 1 : k + columns - 1;
            const int right = j < columns - 1 ? k + 1 : k - j;
            const float here = pixels[k];
            const float flow = coefficient[k] * ((pixels[above] - here) + (pixels[left] - here)) +
                               coefficient[below] * (pixels[below] - here) +
                               coefficient[right] * (pixels[right] - here);
            next[k] = here + 0.25F * lambda * flow;
        }
    }
}

double solve(Image* image) {
    requireDevice();
    const int count = image->rows * image->columns;
    float* pixels = image->pixels;
    float* next = allocate(count, sizeof(float));
    float* coefficient = allocate(count, sizeof(float));
    double seconds = 0;

#pragma omp target data map(to : pixels[0 : count]) map(alloc : next[0 : count], coefficient[0 : count])
    {
        const double start = wallSeconds();
        for (int iteration = 0; iteration < image->iterations; iteration++) {
            const float speckle = measureSpeckle(image->rows, image->columns, pixels);
            findCoefficients(image->rows, image->columns, pixels, speckle, coefficient);
            diffuse(image->rows, image->columns, pixels, coefficient, image->lambda, next);
            float* const old = pixels;
            pixels = next;
            next = old;
        }
        seconds = wallSeconds() - start;
#pragma omp target update from(pixels[0 : count])
    }

    image->pixels = pixels;
    free(next);
    free(coefficient);
    return seconds;
}
